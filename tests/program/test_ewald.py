"""Default flags take the polynomial Ewald split, which must be at least as accurate as the input's own settings."""

import re

import numpy as np
import pytest
from cases import BERENDSEN, ISOTROPIC, MINIMISATION
from harness import assert_same_bytes, grompp, mdmini, oracle, read_energies, read_trr, rms

MESH = {"fourierspacing": 0.085}
CONVERGED = {"ewald-rtol": 3e-8, "pme-order": 6, "fourierspacing": 0.035}


@pytest.fixture
def default(backend):
    return backend[:2]


def pressures(path):
    energies = read_energies(path)
    return np.array([energies[f"Pres-{axis * 2}"][0] for axis in "XYZ"])


@pytest.mark.parametrize("ranks", [["-ntmpi", 1], ["-ntmpi", 2], ["-ntmpi", 4], ["-ntmpi", 3, "-npme", 1]])
def test_the_errors_are_those_that_the_log_gives(ranks, mixture, default, tmp_path):
    grompp(tmp_path, mixture, MESH | {"nsteps": 0})
    log = mdmini("-s", "topol", "-deffnm", "chosen", *default, *ranks, cwd=tmp_path).stderr
    mdmini("-s", "topol", "-deffnm", "own", *default, "-notunepme", cwd=tmp_path)
    grompp(tmp_path, mixture, CONVERGED | {"nsteps": 0})
    oracle("-s", "topol", "-deffnm", "exact", cwd=tmp_path)

    assert "polynomial split" in log
    stated = np.array(re.findall(r"([\d.]+) kJ/mol/nm and ([\d.]+) bar", log), float)
    exact = read_trr(tmp_path / "exact.trr")[0]["f"]
    forces = [rms(read_trr(tmp_path / f"{name}.trr")[0]["f"] - exact) for name in ("chosen", "own")]
    assert forces[0] < forces[1]
    np.testing.assert_allclose(stated[:, 0], forces, rtol=0.3)  # The log's are before virtual sites hand theirs on.
    assert stated[0, 1] <= stated[1, 1]
    difference = np.abs(pressures(tmp_path / "chosen.edr") - pressures(tmp_path / "own.edr")).max()
    assert difference <= stated[:, 1].sum() + 1
    potentials = [read_energies(tmp_path / f"{name}.edr")["Potential"][0] for name in ("chosen", "exact")]
    assert potentials[0] == pytest.approx(potentials[1], abs=2)


def test_energy_is_conserved_as_with_the_input_while_the_box_changes(mixture, default, tmp_path):
    settings = {"nsteps": 400, "verlet-buffer-tolerance": 0.0005, "nstlist": 10, "dt": 0.0005}
    grompp(tmp_path, mixture, MESH | BERENDSEN | ISOTROPIC | settings)
    conserved = []
    for flag in ("-tunepme", "-notunepme"):
        mdmini(*default, flag, cwd=tmp_path)
        energies = read_energies(tmp_path / "ener.edr")
        conserved.append(energies["Conserved En."] - energies["Conserved En."][0])
    assert np.ptp(energies["Volume"]) > 0.01
    np.testing.assert_allclose(*conserved, atol=2)


def test_reprod_repeats_the_choice_after_a_restart(mixture, default, tmp_path):
    grompp(tmp_path, mixture, MESH | BERENDSEN | ISOTROPIC | {"nsteps": 40, "nstxout-compressed": 10})
    flags = ["-s", "topol", "-reprod", *default]
    assert "polynomial split" in mdmini("-deffnm", "whole", *flags, cwd=tmp_path).stderr
    mdmini("-deffnm", "parts", "-nsteps", 17, *flags, cwd=tmp_path)
    mdmini("-deffnm", "parts", "-cpi", *flags, cwd=tmp_path)
    assert_same_bytes(tmp_path, "whole", "parts")


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        ({}, ["-notunepme"]),
        ({}, ["-pmegrid", 32, 32, 32]),
        ({}, ["-rerun"]),
        (MINIMISATION, []),
        ({"vdw-type": "pme"}, []),
    ],
)
def test_other_runs_keep_the_gaussian_split(settings, flags, mixture, default, tmp_path):
    grompp(tmp_path, mixture, MESH | settings)
    log = mdmini(*default, *flags, *([mixture] if "-rerun" in flags else []), cwd=tmp_path).stderr
    assert re.search(r"Coulomb mesh: .*order 4, splitting 4.16", log)
