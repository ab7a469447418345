"""Independent simulations side by side, with -multidir."""

import re
import shutil

import pytest
from cases import MINIMISATION, NPT
from harness import (
    AS_ROOT,
    EXAMPLE,
    MDMINI,
    MPIRUN,
    assert_same_bytes,
    grompp,
    mdmini,
    names,
    read_energies,
    run,
    terminate_after,
)

MEMBERS = {
    "long run": NPT | {"nsteps": 230},
    "langevin": NPT | {"integrator": "sd", "coulombtype": "reaction-field", "nsteps": 40},
    "minimum": MINIMISATION,
}


def prepare(folder, structure, members):
    for name, settings in members.items():
        (folder / name).mkdir()
        grompp(folder / name, structure, settings)
    return list(members)


@pytest.mark.parametrize(("launcher", "ranks_each"), [(False, 1), (False, 2), (True, 1), (True, 2)])
def test_each_member_writes_the_bytes_that_it_writes_alone(launcher, ranks_each, mixture, backend, tmp_path):
    directories = prepare(tmp_path, mixture, MEMBERS)
    flags = ["-s", "topol", "-reprod", *backend[:2]]

    def simulate(ranks, *arguments, cwd):
        command = [*MPIRUN, "-np", ranks, MDMINI] if launcher else [MDMINI, "-ntmpi", ranks]
        return run(*command, *flags, *arguments, cwd=cwd, **AS_ROOT)

    result = simulate(3 * ranks_each, "-deffnm", "beside", "-multidir", *directories, cwd=tmp_path)
    assert names(tmp_path) == sorted(directories)
    for index, name in enumerate(directories):
        folder = tmp_path / name
        simulate(ranks_each, "-deffnm", "alone", cwd=folder)
        assert [path.suffix for path in sorted(folder.glob("beside.*"))] == [
            path.suffix for path in sorted(folder.glob("alone.*"))
        ]
        for kind in {path.suffix for path in folder.glob("alone.*")} - {".log", ".cpt"}:
            assert (folder / f"beside{kind}").read_bytes() == (folder / f"alone{kind}").read_bytes(), kind
        assert f"This is simulation {index} out of 3 " in (folder / "beside.log").read_text()
        assert f"{name}: ended" in result.stderr


@pytest.mark.parametrize("launcher", [[], [*MPIRUN, "-np", 3]])
def test_members_that_fail_are_named_and_the_others_finish(launcher, mixture, backend, tmp_path):
    prepare(tmp_path, mixture, {"unstable": {"dt": 0.05, "nsteps": 200}, "sound": {"nsteps": 300}})
    (tmp_path / "empty").mkdir()
    arguments = ["-multidir", "unstable", "empty", "sound", *backend]
    result = run(*launcher, MDMINI, *arguments, cwd=tmp_path, check=False, **AS_ROOT)
    assert result.returncode == 1
    assert re.search(r"In unstable: By step \d+ the system has blown up", result.stderr)
    assert "In empty: Cannot read empty/topol.tpr" in result.stderr
    assert "2 of 3 simulations failed, for the reasons above: empty, unstable." in result.stderr
    assert [path.parent.name for path in tmp_path.glob("*/confout.gro")] == ["sound"]


def test_a_signal_and_maxh_stop_all_and_cpi_continues_each(mixture, backend, tmp_path):
    directories = prepare(tmp_path, mixture, {"a": NPT, "b": NPT | {"ld-seed": 6}})
    flags = ["-s", "topol", "-reprod", *backend]
    parts = [*flags, "-deffnm", "parts", "-cpi", "-multidir", *directories]
    assert terminate_after("2 running: step", *parts, "-nsteps", -1, "-v", cwd=tmp_path) == 1
    assert mdmini(*parts, "-nsteps", -1, "-maxh", 1e-6, cwd=tmp_path).stderr.count("-maxh: stopping") == 2
    assert list(tmp_path.glob("*/parts.gro")) == []
    mdmini(*parts, "-nsteps", 20, cwd=tmp_path)
    for name in directories:
        steps = round(read_energies(tmp_path / name / "parts.edr")["Time"][-1] / 0.001)
        mdmini(*flags, "-deffnm", "whole", "-nsteps", steps, cwd=tmp_path / name)
        assert_same_bytes(tmp_path / name, "parts", "whole")


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["a", "missing"], "names missing, which is not a directory"),
        (["a", "b", "./a/"], "a and ./a/ would both write"),
        (["a", "b", "-e", "../shared.edr"], "a and b would both write"),
        (["a", "b", "-ntmpi", 3], "3 ranks cannot be dealt evenly to the 2 simulations"),
        (["a", "-replex", 10], "Name two or more directories"),
    ],
)
def test_mistakes_in_the_flags_stop_all_before_a_file_is_written(arguments, phrase, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        shutil.copy(EXAMPLE, tmp_path / name / "topol.tpr")
    result = mdmini("-multidir", *arguments, cwd=tmp_path, check=False)
    assert (result.returncode, result.stderr.count("mdmini: error")) == (1, 1)
    assert phrase in result.stderr
    assert {path.name for path in tmp_path.rglob("*")} == {"a", "b", "topol.tpr"}
