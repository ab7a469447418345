"""Energy groups, walls and the rarer options of dynamics, against GROMACS, on several domains and across restarts."""

import re

import numpy as np
import pytest
from cases import (
    AVERAGED_NMR,
    CHAINS,
    CONFINED,
    DEFORM,
    ENERGY_GROUPS,
    FLEXIBLE,
    FURTHER,
    ISOTROPIC,
    NMR,
    VERLET,
    WALLS,
)
from harness import (
    BASE,
    assert_both_wrote_the_same_energies,
    assert_follows_gromacs,
    assert_restart_changes_no_byte,
    gmx,
    grompp,
    mdmini,
    oracle,
    read_energies,
    read_trr,
    run_both,
    shortest,
    unpack_example,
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


@pytest.mark.parametrize("name", ["energy-groups", "9-3"])
def test_a_rerun_has_the_energy_groups_and_the_dipole(name, mixture, slab, backend, tmp_path):
    grompp(tmp_path, slab if name in CONFINED else mixture, (FURTHER | CONFINED)[name] | {"nstxout": 10})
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


def test_angular_removal_stops_the_rotation_of_its_group(mixture, backend, tmp_path):
    masses = np.array([14] * 12 + [1.008] * 3)[:, None]
    spins = []
    for mode in ("linear", "angular"):
        grompp(tmp_path, mixture, {"comm-mode": mode, "comm-grps": "CHN", "nstcomm": 1, "nstcalcenergy": 1})
        mdmini("-ntmpi", 4, *backend, cwd=tmp_path)
        last = read_trr(tmp_path / "traj.trr")[-1]
        x = shortest(last["x"][:15] - last["x"][5], last["box"])
        spins.append(np.linalg.norm(np.cross(x - np.sum(masses * x, 0) / masses.sum(), masses * last["v"][:15]).sum(0)))
    assert spins[1] < 1e-4 * spins[0]


def test_md_vv_with_a_piston_follows_gromacs(backend, tmp_path):
    """GROMACS runs this only without virtual sites."""
    unpack_example(tmp_path)
    piston = ISOTROPIC | {"pcoupl": "parrinello-rahman", "tau-p": 1, "ref-p": 3000}
    settings = BASE | VERLET | piston | {"nstxout-compressed": 10}
    (tmp_path / "grompp.mdp").write_text("".join(f"{name} = {value}\n" for name, value in settings.items()))
    gmx("grompp", "-c", "villin.gro", "-p", "villin.top", "-maxwarn", 5, cwd=tmp_path)
    run_both(tmp_path, backend)
    own, expected = (read_energies(tmp_path / f"{name}.edr") for name in ("own", "gmx"))
    np.testing.assert_allclose(np.diff(own["Volume"]), np.diff(expected["Volume"]), rtol=0.01)
    np.testing.assert_allclose(own["Conserved En."], expected["Conserved En."], atol=3)
    assert_restart_changes_no_byte(tmp_path, *backend)


def test_deform_follows_gromacs_on_any_domains_and_across_restarts(peers, slab, backend, tmp_path):
    """GROMACS's flow suits the periodic images only if no later box vector leans along one that changes."""
    grompp(tmp_path, slab, DEFORM | FLEXIBLE | {"dt": 0.0004, "comm-mode": "none", "nstxout-compressed": 10})
    run_both(tmp_path, backend)
    assert_follows_gromacs(tmp_path)
    mdmini("-s", "topol", "-deffnm", "own", "-ntmpi", 4, *backend, cwd=tmp_path)
    assert_follows_gromacs(tmp_path)
    assert_restart_changes_no_byte(tmp_path, *backend)


def restraint_blocks(path):
    """Returns the steps of the frames that have a block, and the blocks' numbers."""
    frames = gmx("dump", "-e", path, cwd="/").stdout.split(" time:")[1:]
    numbers = {
        int(re.search(r"step:\s*(\d+)", frame)[1]): re.findall(r"^\s+\d+\s+(\S+)$", frame, re.MULTILINE)
        for frame in frames
    }
    return {step: np.array(values, float) for step, values in numbers.items() if values}


def test_the_energy_file_has_the_restrained_distances(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, AVERAGED_NMR | {"nstdisreout": 4})
    run_both(tmp_path, backend)
    own, expected = (restraint_blocks(tmp_path / f"{name}.edr") for name in ("own", "gmx"))
    assert list(own) == list(expected) == [0, 4, 8, 12, 16, 20]
    np.testing.assert_allclose(list(own.values()), list(expected.values()), rtol=2e-5, atol=1e-4)


@pytest.mark.parametrize("settings", [AVERAGED_NMR, CHAINS], ids=["restraint-averages", "chains"])
def test_mdmini_continues_from_gromacs(settings, mixture, tmp_path):
    grompp(tmp_path, mixture, settings)
    oracle("-s", "topol", "-deffnm", "whole", cwd=tmp_path)
    oracle("-s", "topol", "-deffnm", "half", "-nsteps", 10, cwd=tmp_path)
    mdmini("-cpi", "half.cpt", "-noappend", "-nb", "cpu", "-notunepme", cwd=tmp_path)
    own, expected = read_trr(tmp_path / "traj.part0002.trr")[-1], read_trr(tmp_path / "whole.trr")[-1]
    np.testing.assert_allclose(own["v"][:15], expected["v"][:15], atol=1e-3)


def test_gromacs_continues_the_restraint_averages(mixture, tmp_path):
    grompp(tmp_path, mixture, AVERAGED_NMR)
    oracle("-s", "topol", "-deffnm", "whole", cwd=tmp_path)
    mdmini("-nsteps", 10, "-nb", "cpu", "-notunepme", cwd=tmp_path)
    oracle("-cpi", "-noappend", cwd=tmp_path)
    own, expected = (read_energies(tmp_path / name)["Dis. Rest."][-1] for name in ("ener.part0002.edr", "whole.edr"))
    assert own == pytest.approx(expected, rel=1e-4)


def test_copies_of_a_restrained_molecule_need_an_ensemble(mixture, backend, tmp_path):
    edits = {"2 1 3 1 109.47 383": "2 1 3 1 109.47 383\n[ distance_restraints ]\n2 3 1 0 1 0 0.05 1 30"}
    settings = NMR | {"topology": "", "edits": edits, "nsteps": 0}
    grompp(tmp_path, mixture, settings)
    result = mdmini(*backend, cwd=tmp_path, check=False)
    assert (result.returncode, "disre = ensemble" in result.stderr) == (1, True)

    grompp(tmp_path, mixture, settings | {"disre": "ensemble"})
    mdmini(*backend, cwd=tmp_path)
    frame = read_trr(tmp_path / "traj.trr")[0]
    distances = np.linalg.norm(shortest(frame["x"][32:91:3] - frame["x"][33:91:3], frame["box"]), axis=1)
    expected = 700 * 30 / 2 * (np.sum(distances**-6.0) ** (-1 / 6) - 0.05) ** 2
    assert read_energies(tmp_path / "ener.edr")["Dis. Rest."][0] == pytest.approx(expected, rel=1e-5)
