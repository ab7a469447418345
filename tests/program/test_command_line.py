"""What a user or a job script sees of a run."""

import re
import time

import pytest
from harness import EXAMPLE, ROOT, grompp, mdmini, read_energies

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_run_writes_mdruns_files_and_lines(backend, tmp_path):
    start = time.monotonic()
    result = mdmini("-s", EXAMPLE, "-nsteps", 10, "-v", "-resetstep", 4, *backend, cwd=tmp_path)
    elapsed = time.monotonic() - start
    assert names(tmp_path) == ["confout.gro", "ener.edr", "md.log", "traj_comp.xtc"]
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
        (["-s", EXAMPLE, "-replex", "10"], "does not support -replex"),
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


def test_too_long_a_step_ends_with_a_message(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, {"dt": 0.05, "nsteps": 500})
    result = mdmini(*backend, cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert re.search(r"By step \d+ the system has blown up", result.stderr)
    assert "blown up" in (tmp_path / "md.log").read_text()


def test_version_needs_no_gpu_and_the_manual_has_every_flag(tmp_path):
    assert mdmini("-version", cwd=tmp_path, **NO_GPU).stdout.startswith("mdmini ")
    flags = re.findall(r"^  (-\S+)", mdmini("-h", cwd=tmp_path).stdout, re.MULTILINE)
    assert "-gpu_id" in flags
    manual = (ROOT / "docs/running.md").read_text()
    assert [flag for flag in flags if f"`{flag}" not in manual] == []
