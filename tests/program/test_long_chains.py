"""A protein with every bond constrained, which mdmini solves in overlapping pieces and GROMACS as a whole."""

import numpy as np
import pytest
from harness import BASE, gmx, mdmini, oracle, read_energies, read_trr, rms, shortest, unpack_example

# LINCS's default settings leave an error, which both programs must share.
ALL_BONDS = BASE | {"constraints": "all-bonds", "continuation": "no", "lincs-order": 4, "lincs-iter": 1, "dt": 0.002}
INTEGRATORS = {
    "md": {},
    "sd": {"integrator": "sd", "tc-grps": "System", "tau-t": 0.5, "ref-t": 0},
    "md-vv": {"integrator": "md-vv"},
}
PROTEIN_ATOMS = 582


@pytest.fixture(scope="module", params=INTEGRATORS)
def reference(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("all-bonds")
    unpack_example(folder)
    settings = ALL_BONDS | INTEGRATORS[request.param]
    (folder / "grompp.mdp").write_text("".join(f"{name} = {value}\n" for name, value in settings.items()))
    gmx("grompp", "-c", "villin.gro", "-p", "villin.top", "-maxwarn", 3, cwd=folder)
    oracle(cwd=folder)
    return folder


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_constrained_protein_follows_gromacs(reference, ranks, backend, tmp_path):
    mdmini("-s", reference / "topol.tpr", "-ntmpi", ranks, *backend, cwd=tmp_path)
    own, expected = read_trr(tmp_path / "traj.trr")[-1], read_trr(reference / "traj.trr")[-1]
    assert np.abs(shortest(own["x"] - expected["x"], own["box"])[:PROTEIN_ATOMS]).max() < 2e-5
    assert rms((own["v"] - expected["v"])[:PROTEIN_ATOMS]) < 3e-4 * rms(expected["v"][:PROTEIN_ATOMS])

    own, expected = read_energies(tmp_path / "ener.edr"), read_energies(reference / "ener.edr")
    np.testing.assert_allclose(own["Pressure"], expected["Pressure"], atol=6)
    np.testing.assert_allclose(own["Constr. rmsd"], expected["Constr. rmsd"], rtol=0.1)
