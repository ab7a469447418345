"""Conjugate gradients and L-BFGS, against GROMACS and against their own promise of a minimum."""

import re

import numpy as np
import pytest
from cases import FLEXIBLE, LINE_SEARCHES, MINIMISATION
from harness import grompp, mdmini, read_energies, read_trr, run_both

SETTINGS = MINIMISATION | {"nstenergy": 1, "nstcalcenergy": 1, "nstfout": 0}


def test_conjugate_gradients_take_the_steps_of_gromacs(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, SETTINGS | FLEXIBLE | {"integrator": "cg", "nsteps": 10} | LINE_SEARCHES["cg"])
    own, expected = run_both(tmp_path, backend)
    outcome = "Polak-Ribiere Conjugate Gradients did not converge to Fmax < 50 in 11 steps."
    assert outcome in own.stderr
    assert outcome in expected.stderr
    own, expected = (read_energies(tmp_path / f"{name}.edr") for name in ("own", "gmx"))
    np.testing.assert_array_equal(own["Time"], expected["Time"])
    np.testing.assert_allclose(own["Potential"], expected["Potential"], atol=1)


@pytest.mark.parametrize("ranks", [1, 4])
@pytest.mark.parametrize("name", LINE_SEARCHES)
def test_line_searches_converge_where_steepest_descent_does_not(name, ranks, mixture, backend, tmp_path):
    settings = SETTINGS | {"nsteps": 400, "emtol": 60, "nstfout": 1000}
    settings |= {"freezegrps": "NA", "freezedim": "Y Y Y"}
    grompp(tmp_path, mixture, settings | {"integrator": name})
    result = mdmini("-ntmpi", ranks, *backend, cwd=tmp_path)
    steps = int(re.search(r"converged to Fmax < 60 in (\d+) steps", result.stderr)[1])
    last = read_trr(tmp_path / "traj.trr")[-1]
    assert last["step"] == steps
    assert np.linalg.norm(last["f"], axis=1).max() < 60
    np.testing.assert_array_equal(last["f"][27:29], 0)
    potential = read_energies(tmp_path / "ener.edr")["Potential"]
    assert np.diff(potential).max() < 1

    if ranks == 1:
        grompp(tmp_path, mixture, settings | {"nsteps": steps})
        assert "did not converge" in mdmini(*backend, cwd=tmp_path).stderr
