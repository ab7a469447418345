"""Pair lists follow the system as it warms up, cools and shrinks."""

import re

import numpy as np
import pytest
from cases import BERENDSEN, ISOTROPIC
from harness import assert_same_bytes, gmx, grompp, mdmini, read_energies

TOLERANCE = 0.0005
PLANNED = {"verlet-buffer-tolerance": TOLERANCE, "nstlist": 10, "nstcalcenergy": 20, "nstenergy": 20, "nstcomm": 20}
# A cold lattice, with so much energy in it that it is soon far above room temperature.
COLD_START = PLANNED | {
    "nsteps": 600,
    "dt": 0.0005,
    "gen-vel": "yes",
    "gen-temp": 5,
    "gen-seed": 1,
    "continuation": "no",
    "nstxout-compressed": 50,
}
HELD = PLANNED | BERENDSEN | {"ref-t": "300 300", "tau-t": "0.05 0.05", "nsteps": 600, "nstxout-compressed": 50}


@pytest.fixture(scope="module")
def cold_lattice(mixture):
    """The chain is that of the minimum, since its sites lie anywhere in the lattice."""
    lattice, minimum = (mixture.with_name(name).read_text().splitlines() for name in ("lattice.gro", "reference.gro"))
    path = mixture.with_name("cold.gro")
    path.write_text("\n".join([*minimum[:29], *lattice[29:], ""]))
    return path


def plans(log):
    """The step, the outer radius, the temperature and the density of each."""
    pattern = r"Pair lists(?: from step (\d+))?: .*?steps to ([\d.]+) nm.* for (\d+) K.* and ([\d.]+) atoms"
    return np.array([[value or 0 for value in row] for row in re.findall(pattern, log.read_text())], float)


def annealed(times, temperatures):
    points = len(times.split())
    return {"annealing": "single single", "annealing-npoints": f"{points} {points}"} | {
        "annealing-time": f"{times} {times}",
        "annealing-temp": f"{temperatures} {temperatures}",
    }


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_run_that_warms_up_conserves_energy_as_with_wide_lists(ranks, cold_lattice, backend, tmp_path):
    changes = []
    for lists in ({"verlet-buffer-tolerance": -1, "nstlist": 5}, {}):
        grompp(tmp_path, cold_lattice, COLD_START | lists)
        mdmini("-ntmpi", ranks, *backend, cwd=tmp_path)
        energies = read_energies(tmp_path / "ener.edr")
        changes.append(energies["Total Energy"][-10:].mean() - energies["Total Energy"][0])
    assert changes[1] == pytest.approx(changes[0], abs=10)
    found = plans(tmp_path / "md.log")
    assert found[0, 2] < 20
    assert found[-1, 2] == pytest.approx(energies["Temperature"][-1], rel=0.3)


def test_a_continued_run_plans_for_its_checkpoint(cold_lattice, tmp_path):
    grompp(tmp_path, cold_lattice, COLD_START)
    gmx("mdrun", "-nt", 1, "-nb", "cpu", "-nsteps", 200, cwd=tmp_path)
    mdmini("-nb", "cpu", "-cpi", "-noappend", "-nsteps", 0, cwd=tmp_path)
    warm = read_energies(tmp_path / "ener.edr")["Temperature"][-1]
    assert plans(tmp_path / "md.part0002.log")[0, 2] == pytest.approx(warm, rel=0.05)


@pytest.mark.parametrize(
    ("settings", "final"),
    [(annealed("0 0.1", "300 60"), 60), (annealed("0 2.3 2.4", "300 300 900"), 900)],
    ids=["down", "up"],
)
def test_lists_follow_annealing(settings, final, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, HELD | settings | {"nsteps": 2400 if final > 300 else 1000})
    mdmini("-nstlist", 50, *backend, cwd=tmp_path)
    found = plans(tmp_path / "md.log")
    assert (found[0, 2], found[-1, 2]) == (300, pytest.approx(final, rel=0.4))
    assert (found[-1, 1] - found[0, 1]) * np.sign(final - 300) > 0.05
    assert final < 300 or found[1, 0] <= 2300  # before the heat comes


def test_lists_follow_a_shrinking_box(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, HELD | ISOTROPIC | {"ref-p": 20000, "tau-p": 2})
    mdmini(*backend, cwd=tmp_path)
    volume, found = read_energies(tmp_path / "ener.edr")["Volume"], plans(tmp_path / "md.log")
    assert volume[0] / volume[-1] > 1.25
    assert found[-1, 3] / found[0, 3] == pytest.approx(volume[0] / volume[-1], rel=0.15)


def test_a_steady_run_keeps_its_plan(mixture, tmp_path):
    grompp(tmp_path, mixture, HELD)
    mdmini("-nb", "cpu", cwd=tmp_path)
    assert len(plans(tmp_path / "md.log")) == 1


@pytest.mark.parametrize(
    ("settings", "ranks"), [({}, 1), ({"integrator": "md-vv"}, 1), ({}, 2)], ids=["md", "md-vv", "two-ranks"]
)
def test_reprod_plans_alike_wherever_a_run_is_split(settings, ranks, cold_lattice, backend, tmp_path):
    grompp(tmp_path, cold_lattice, COLD_START | settings)
    common = ("-s", "topol", "-reprod", "-ntmpi", ranks, *backend)
    mdmini("-deffnm", "whole", *common, cwd=tmp_path)
    steps = plans(tmp_path / "whole.log")[1:, 0].astype(int)
    assert len(steps) > 1
    ends = sorted({steps[0] - 3, steps[0], steps[0] + 1, steps[-1], steps[-1] + 4, 600})
    for length in np.diff([0, *ends]):
        mdmini("-deffnm", "split", "-cpi", "-nsteps", length, *common, cwd=tmp_path)
    assert_same_bytes(tmp_path, "whole", "split")
