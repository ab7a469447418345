"""What a user or a job script sees of a run."""

import re
import time

import numpy as np
import pytest
from harness import EXAMPLE, MDMINI, ROOT, assert_same_energies, gmx, grompp, mdmini, names, read_energies, run

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def test_a_run_writes_mdruns_files_and_lines(backend, tmp_path):
    start = time.monotonic()
    result = mdmini("-s", EXAMPLE, "-nsteps", 10, "-v", "-resetstep", 4, *backend, cwd=tmp_path)
    elapsed = time.monotonic() - start
    assert names(tmp_path) == ["confout.gro", "ener.edr", "md.log", "state.cpt", "traj_comp.xtc"]
    assert result.stdout == ""
    assert re.search(r"step 10, [\d.]+ ns/day, time left 0:00:00", result.stderr)

    log = (tmp_path / "md.log").read_text().splitlines()
    speed, wall, cores = (
        next(line for line in log if key in line).split() for key in ("Performance", "Time:", "Running on")
    )
    assert "Where the time went, over 7 steps" in log
    assert 7 * 0.002e-3 * 86400 / float(speed[1]) == pytest.approx(float(wall[2]), abs=6e-4)
    assert float(wall[2]) < elapsed
    assert int(cores[6]) > 0
    assert log[-1].startswith("Finished mdrun on rank 0")


def test_resethway_noconfout_and_nstlist(tmp_path):
    mdmini(
        "-s",
        EXAMPLE,
        "-deffnm",
        "a.b é",
        "-nsteps",
        10,
        "-resethway",
        "-noconfout",
        "-nstlist",
        3,
        "-ntomp",
        2,
        "-nb",
        "cpu",
        cwd=tmp_path,
    )
    assert names(tmp_path) == ["a.b é.edr", "a.b é.log", "a.b é.xtc"]
    log = (tmp_path / "a.b é.log").read_text()
    for phrase in ("over 6 steps", "search every 3 steps", "2 OpenMP threads"):
        assert phrase in log


def test_old_outputs_are_kept_up_to_the_limit(tmp_path):
    (tmp_path / "md.log").write_text("precious")
    arguments = ("-s", EXAMPLE, "-nsteps", 0, "-nb", "cpu")
    mdmini(*arguments, cwd=tmp_path, GMX_MAXBACKUP="1")
    assert (tmp_path / "#md.log.1#").read_text() == "precious"
    before = names(tmp_path)
    assert "GMX_MAXBACKUP" in mdmini(*arguments, cwd=tmp_path, check=False, GMX_MAXBACKUP="1").stderr
    assert names(tmp_path) == before


def test_without_a_gpu_auto_says_why_and_uses_the_cpu(tmp_path):
    assert "Using the CPU, because" in mdmini("-s", EXAMPLE, "-nsteps", 0, cwd=tmp_path, **NO_GPU).stderr
    assert len(read_energies(tmp_path / "ener.edr")["Time"]) == 1


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["-s", EXAMPLE, "-nb", "gpu"], "-nb gpu asks for a GPU"),
        (["-s", EXAMPLE, "-gpu_id", "0"], "-gpu_id asks for a GPU"),
        ([], "Cannot read topol.tpr"),
        (["-s", EXAMPLE, "-c", "nowhere/out"], "Cannot write nowhere/out.gro"),
        (["-s", EXAMPLE, "-rerun", "none.xtc"], "Cannot read none.xtc"),
        (["-s", EXAMPLE, "-c", "x" * 252], "a name may have 255 bytes"),
        (["-s", EXAMPLE, "-deffnm", "x" * 300], "a name may have 255 bytes"),
        (["-s", EXAMPLE, "-cpo", "x" * 248], "_prev.cpt: a name may have"),
        (["-s", EXAMPLE, "-cpo", "x" * 244, "-cpnum"], "_step5000.cpt: a name may have"),
        (["-s", EXAMPLE, "-pmegrid", 42, 42, 40], "the input's mesh, 42 42 42"),
        (["-s", EXAMPLE, "-membed"], "does not support -membed"),
    ],
)
def test_a_mistake_is_named_before_any_file_is_written(arguments, phrase, tmp_path):
    result = mdmini(*arguments, cwd=tmp_path, check=False, **NO_GPU)
    assert (result.returncode, names(tmp_path)) == (1, [])
    assert phrase in result.stderr


def test_a_rerun_of_another_system_is_refused(mixture, tmp_path):
    result = mdmini("-s", EXAMPLE, "-rerun", mixture.with_name("reference.gro"), cwd=tmp_path, check=False)
    assert (result.returncode, names(tmp_path)) == (1, [])
    assert "has 1251 atoms" in result.stderr


def test_a_full_disk_is_an_error(tmp_path):
    (tmp_path / "traj_comp.xtc").symlink_to("/dev/full")
    result = mdmini("-s", EXAMPLE, "-nsteps", 0, "-nb", "cpu", cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert "Cannot write traj_comp.xtc: No space left" in result.stderr


@pytest.mark.parametrize("kind", ["pdb", "g96"])
def test_the_final_structure_takes_the_format_of_its_name(kind, tmp_path):
    for name in ("out.gro", f"out.{kind}"):
        mdmini("-s", EXAMPLE, "-nsteps", 0, "-nb", "cpu", "-c", name, cwd=tmp_path)
    gmx("editconf", "-f", f"out.{kind}", "-o", "converted.gro", cwd=tmp_path)
    own, converted = ((tmp_path / name).read_text().splitlines() for name in ("out.gro", "converted.gro"))
    assert [line[:20] for line in own[:-1]] == [line[:20] for line in converted[:-1]]
    numbers = [np.array([line[20:44].split() for line in lines[2:-1]], float) for lines in (own, converted)]
    np.testing.assert_allclose(*numbers, atol=0.0011)
    np.testing.assert_allclose(*(np.array(lines[-1].split(), float) for lines in (own, converted)), atol=5e-4)


def test_every_flag_of_the_installed_mdrun_is_known(tmp_path):
    flags = re.findall(r"^ -(?:\[no\])?(\w+)", gmx("mdrun", "-h", "-hidden", cwd=tmp_path).stdout, re.MULTILINE)
    assert "resethway" in flags
    assert [
        flag for flag in flags if "Unknown flag" in mdmini("-h", f"-{flag}", cwd=tmp_path, check=False).stderr
    ] == []


def test_version_needs_no_gpu_and_the_manual_has_every_flag(tmp_path):
    assert mdmini("-version", cwd=tmp_path, **NO_GPU).stdout.startswith("mdmini ")
    flags = re.findall(r"^  (-\S+)", mdmini("-h", cwd=tmp_path).stdout, re.MULTILINE)
    assert "-gpu_id" in flags
    manual = (ROOT / "docs/running.md").read_text()
    assert [flag for flag in flags if f"`{flag}" not in manual] == []


def test_what_only_affects_speed_is_no_error(mixture, tmp_path):
    grompp(tmp_path, mixture, {})
    mdmini("-nb", "cpu", "-e", "expected", cwd=tmp_path)
    result = mdmini("-nb", "cpu", "-nstlist", 300, "-ntomp", 5, "-rdd", 1.4, cwd=tmp_path, OMP_THREAD_LIMIT="2")
    for phrase in ("-nstlist 300 has no effect", "-rdd has no effect", "on 2 OpenMP threads"):
        assert phrase in result.stderr
    assert_same_energies(read_energies(tmp_path / "ener.edr"), read_energies(tmp_path / "expected.edr"))


def test_a_checkpoint_that_nobody_asked_for_does_not_stop_a_run(tmp_path):
    (tmp_path / "state.cpt").mkdir()
    arguments = ("-s", EXAMPLE, "-nsteps", 1, "-nb", "cpu")
    assert "This run has no checkpoints" in mdmini(*arguments, cwd=tmp_path).stderr
    assert mdmini(*arguments, "-maxh", 1, cwd=tmp_path, check=False).returncode == 1


def test_the_longest_names_work(tmp_path):
    mdmini("-s", EXAMPLE, "-nsteps", 1, "-nb", "cpu", "-c", "x" * 251, "-cpo", "x" * 246, cwd=tmp_path)
    assert {"x" * 251 + ".gro", "x" * 246 + ".cpt"} <= set(names(tmp_path))


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&1 | true", "2>&- >&- <&-"])
def test_a_run_outlives_its_standard_error(redirection, mixture, tmp_path):
    grompp(tmp_path, mixture, {})
    mdmini("-nb", "cpu", "-e", "expected", "-noconfout", cwd=tmp_path)
    script = f'set -o pipefail; "$0" -nb cpu -v {redirection}'
    run("bash", "-c", script, MDMINI, cwd=tmp_path, GMX_MAXBACKUP="9")
    assert (tmp_path / "ener.edr").read_bytes() == (tmp_path / "expected.edr").read_bytes()
    assert (tmp_path / "md.log").read_text().count("Performance:") == 1
    assert (tmp_path / "confout.gro").exists()


def test_gmx_disable_gpu_detection_keeps_a_run_on_the_cpu(tmp_path):
    arguments, variables = ("-s", EXAMPLE, "-nsteps", 0), {"GMX_DISABLE_GPU_DETECTION": "1", "GMX_GPU_ID": "0"}
    assert "runs on the CPU" in mdmini(*arguments, cwd=tmp_path, **variables).stderr
    assert "DETECTION is set. Unset" in mdmini(*arguments, "-nb", "gpu", cwd=tmp_path, check=False, **variables).stderr
