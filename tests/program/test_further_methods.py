"""Energy groups, walls and the rarer options of dynamics, against GROMACS, on several domains and across restarts."""

import numpy as np
import pytest
from cases import CONFINED, ENERGY_GROUPS, FURTHER, WALLS
from harness import (
    assert_both_wrote_the_same_energies,
    assert_follows_gromacs,
    assert_restart_changes_no_byte,
    grompp,
    mdmini,
    oracle,
    read_energies,
    run_both,
)


@pytest.mark.parametrize("name", FURTHER | CONFINED)
def test_runs_follow_gromacs_on_any_domains_and_across_restarts(name, mixture, slab, backend, tmp_path):
    settings = (FURTHER | CONFINED)[name] | {"nstxout-compressed": 10}
    grompp(tmp_path, slab if name in CONFINED else mixture, settings)
    run_both(tmp_path, backend)
    assert_follows_gromacs(tmp_path)
    mdmini("-s", "topol", "-deffnm", "own", "-ntmpi", 4, *backend, cwd=tmp_path)
    assert_follows_gromacs(tmp_path)
    assert_restart_changes_no_byte(tmp_path, *backend)


def test_a_rerun_has_the_energy_groups(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, ENERGY_GROUPS | {"nstxout": 10})
    oracle("-o", "source.trr", cwd=tmp_path)
    run_both(tmp_path, backend, "-rerun", "source.trr")
    assert_both_wrote_the_same_energies(tmp_path)


def test_energy_groups_keep_the_split_of_the_input_when_the_run_takes_another(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, ENERGY_GROUPS | {"verlet-buffer-tolerance": 1e-4, "nsteps": 0})
    run_both(tmp_path, backend[:2])
    own, expected = (read_energies(tmp_path / f"{name}.edr") for name in ("own", "gmx"))
    assert abs(own["Coulomb (SR)"][0] - expected["Coulomb (SR)"][0]) > 10
    for term in (term for term in expected if ":" in term):
        np.testing.assert_allclose(own[term][0], expected[term][0], rtol=5e-5, atol=0.1, err_msg=term)


def test_an_atom_outside_the_walls_is_named_and_the_remedy_works(slab, tmp_path):
    outside = tmp_path / "outside.g96"
    outside.write_text(slab.read_text().replace("    2.950000000", "    2.500000000"))
    (tmp_path / "reference.gro").symlink_to(slab.with_name("reference.gro"))
    grompp(tmp_path, outside, WALLS)
    result = mdmini("-nb", "cpu", cwd=tmp_path, check=False)
    assert (result.returncode, "not between the walls" in result.stderr) == (1, True)
    grompp(tmp_path, outside, WALLS | {"wall-r-linpot": 0.3})
    mdmini("-nb", "cpu", cwd=tmp_path)
