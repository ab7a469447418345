"""The pull code and electric fields, against GROMACS and finite differences."""

import numpy as np
import pytest
from cases import FIELD, FOLLOWED, GROWTH, MINIMISATION, NPT, PULL, PULLED, ROD, SPRING, pulling
from harness import (
    assert_same_bytes,
    assert_same_energies,
    gmx,
    grompp,
    mdmini,
    names,
    oracle,
    read_energies,
    read_trr,
    read_xvg,
    shortest,
    step_of,
)

LAYER = {"groups": "1 2", "init": 0.1, "k": 3000}


def assert_same_rows(own, expected, allowance):
    (labels, rows), (expected_labels, expected_rows) = read_xvg(own), read_xvg(expected)
    assert labels == expected_labels
    np.testing.assert_allclose(rows, expected_rows, rtol=1e-4, atol=allowance)


@pytest.mark.parametrize("ranks", [1, 4])
@pytest.mark.parametrize("name", PULLED)
def test_runs_follow_gromacs(name, ranks, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, PULLED[name])
    mdmini("-s", "topol", "-deffnm", "own", "-ntmpi", ranks, *backend, cwd=tmp_path)
    oracle("-s", "topol", "-deffnm", "gmx", "-px", "gmx_pullx", "-pf", "gmx_pullf", cwd=tmp_path)
    last, expected = read_trr(tmp_path / "own.trr")[-1], read_trr(tmp_path / "gmx.trr")[-1]
    assert np.abs(shortest(last["x"] - expected["x"], last["box"])).max() < 3e-5
    assert_same_rows(tmp_path / "own_pullx.xvg", tmp_path / "gmx_pullx.xvg", 2e-5)
    # The force of a constraint is the small difference of rounded positions.
    is_constrained = "constraint" in PULLED[name].values()
    assert_same_rows(tmp_path / "own_pullf.xvg", tmp_path / "gmx_pullf.xvg", 3 if is_constrained else 0.02)
    if not is_constrained:
        assert_same_energies(read_energies(tmp_path / "own.edr"), read_energies(tmp_path / "gmx.edr"))


# The forces of GROMACS are wrong for these.
@pytest.mark.parametrize(
    "settings",
    [
        pulling(LAYER | {"geometry": "direction", "vec": "0 0 1", "dim": "N N Y"}, groups=("SOL", "tail"))
        | {"pull-group1-pbcatom": -1},
        pulling(LAYER | {"geometry": "cylinder", "vec": "0.3 0 -1"}, groups=("SOL", "tail"))
        | {"pull-cylinder-r": 0.8, "pull-group1-pbcatom": 32, "pull-pbc-ref-prev-step-com": "yes"},
    ],
    ids=["cosine", "cylinder"],
)
def test_forces_are_the_gradient_of_the_energy(settings, mixture, backend, tmp_path):
    def rerun(name, more):
        grompp(tmp_path, mixture, more | {"nstfout": 1})
        mdmini("-s", "topol", "-rerun", "moved.trr", "-deffnm", name, *backend, cwd=tmp_path)
        return np.array([frame["f"] for frame in read_trr(tmp_path / f"{name}.trr")])

    grompp(tmp_path, mixture, {"nsteps": 2, "nstxout": 1})
    mdmini("-o", "moved", *backend, cwd=tmp_path)
    forces = rerun("pulled", settings)[1] - rerun("plain", {})[1]
    before, _, after = read_trr(tmp_path / "moved.trr")
    energies = read_energies(tmp_path / "pulled.edr")["COM Pull En."]
    parts = np.sum(forces * shortest(after["x"] - before["x"], after["box"]), axis=1)
    assert np.abs(parts[31:91]).sum() > 0.02
    assert energies[0] - energies[2] == pytest.approx(parts.sum(), abs=1e-3)
    np.testing.assert_allclose(forces.sum(axis=0), 0, atol=0.1)


@pytest.mark.parametrize("name", ["umbrellas", "averages"])
def test_a_continued_run_writes_the_bytes_of_an_unbroken_one(name, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, PULLED[name] | NPT | FIELD)
    flags = ["-s", "topol", "-reprod", *backend]
    mdmini(*flags, "-deffnm", "whole", "-field", "whole_field", cwd=tmp_path)
    for more in (["-nsteps", 11], ["-cpi"]):
        mdmini(*flags, "-deffnm", "parts", "-field", "parts_field", *more, cwd=tmp_path)
    assert_same_bytes(tmp_path, "whole", "parts")
    for role in ("pullx", "pullf", "field"):
        assert (tmp_path / f"whole_{role}.xvg").read_text() == (tmp_path / f"parts_{role}.xvg").read_text()
    time, *field = read_xvg(tmp_path / "whole_field.xvg")[1].T
    np.testing.assert_allclose(field[:2], [np.ones(21), -2 * np.cos(100 * time)], atol=1e-5)


def test_a_run_of_gromacs_is_appended_to(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, PULLED["fading"] | {"pull-pbc-ref-prev-step-com": "yes", "pull-group4-pbcatom": 11})
    gmx("mdrun", "-ntmpi", 1, "-nb", "cpu", "-nsteps", 10, cwd=tmp_path)
    mdmini("-cpi", *backend, cwd=tmp_path)
    mdmini("-s", "topol", "-deffnm", "whole", *backend, cwd=tmp_path)
    for name, whole in (("pullx", "whole_pullx"), ("dhdl", "whole")):
        assert_same_rows(tmp_path / f"{name}.xvg", tmp_path / f"{whole}.xvg", 0.02)


def test_a_single_file_takes_the_name_of_the_run(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, PULL | FIELD | {"pull-nstfout": 0})
    mdmini("-s", "topol", "-deffnm", "out", *backend, cwd=tmp_path)
    assert [name for name in names(tmp_path) if name.endswith(".xvg")] == ["out.xvg"]


def test_a_rerun_takes_the_reference_at_each_frames_time(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, PULL | {"nstxout": 4, "tinit": 0.1, "pull-nstxout": 4, "pull-print-ref-value": "yes"})
    mdmini("-s", "topol", "-deffnm", "run", *backend, cwd=tmp_path)
    mdmini("-rerun", "run.trr", *backend, cwd=tmp_path)
    for role in ("pullx", "pullf"):
        assert_same_rows(tmp_path / f"{role}.xvg", tmp_path / f"run_{role}.xvg", 1e-3)


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_rerun_keeps_groups_whole_that_are_far_from_their_previous_centre(ranks, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, pulling(SPRING | {"groups": "1 3"}) | FOLLOWED | {"nstxout": 10})
    oracle("-s", "topol", "-deffnm", "gmx", cwd=tmp_path)
    gmx("trjconv", "-f", "gmx.trr", "-shift", 1.1, 1.1, 1.1, "-o", "moved.trr", cwd=tmp_path)  # more with each frame
    mdmini("-rerun", "moved.trr", "-ntmpi", ranks, *backend, cwd=tmp_path)
    own, expected = (read_energies(tmp_path / name)["COM Pull En."] for name in ("ener.edr", "gmx.edr"))
    np.testing.assert_allclose(own, expected, atol=1e-3)


def test_a_constraint_on_changing_masses_is_refused(mixture, tmp_path):
    grompp(tmp_path, mixture, GROWTH | pulling(ROD))
    result = mdmini("-nb", "cpu", cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert "masses that delta-lambda changes in its group 2" in result.stderr
    assert "md.log" not in names(tmp_path)

    same_mass = {" 4 C 1 CHN C4   4  0.20 14": "4 C 1 CHN C4 4 0.20 14 H -0.1 14"}
    grompp(tmp_path, mixture, GROWTH | pulling(ROD) | {"edits": GROWTH["edits"] | same_mass})
    mdmini("-pf", "own_pullf", "-nb", "cpu", "-notunepme", cwd=tmp_path)
    oracle("-pf", "gmx_pullf", cwd=tmp_path)
    assert_same_rows(tmp_path / "own_pullf.xvg", tmp_path / "gmx_pullf.xvg", 3)


def test_a_minimisation_has_the_energy_of_gromacs(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, PULL | MINIMISATION | {"constraints": "none", "nstenergy": 1})
    mdmini("-e", "own", *backend, cwd=tmp_path)
    assert "pullx.xvg" not in names(tmp_path)
    oracle("-e", "gmx", cwd=tmp_path)
    own, expected = (read_energies(tmp_path / f"{run}.edr")["COM Pull En."] for run in ("own", "gmx"))
    assert own[-1] == pytest.approx(expected[-1], abs=0.01)


def test_groups_near_half_the_box_end_the_run_with_a_checkpoint(mixture, backend, tmp_path):
    away = {"groups": "0 4", "geometry": "direction", "origin": "1.1 1.1 0.7", "vec": "0 0 1", "dim": "N N Y"}
    away |= {"rate": 3, "k": 5e4}
    bond = {"groups": "1 2"}
    grompp(tmp_path, mixture, pulling(bond, away) | {"nsteps": 1000})
    result = mdmini(*backend, cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert "pull coordinate 2 has groups further apart than 0.49" in result.stderr
    assert "confout.gro" not in names(tmp_path)

    remedied = away | {"geometry": "direction-periodic"}
    grompp(tmp_path, mixture, pulling(bond, remedied) | {"nsteps": step_of(tmp_path / "state.cpt") + 20})
    mdmini("-cpi", *backend, cwd=tmp_path)
    time, _, height = read_xvg(tmp_path / "pullx.xvg")[1].T
    np.testing.assert_allclose(np.diff(time), 0.002)
    assert height[-1] > 0.5 * 2.31
    assert np.abs(np.diff(height)).max() < 0.05
