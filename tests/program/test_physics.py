"""Forces, trajectories and energies against GROMACS, for the same run input."""

import re

import cases
import numpy as np
import pytest
from harness import (
    DOUBLE_ORACLE,
    assert_both_wrote_the_same_energies,
    assert_follows_gromacs,
    assert_same_energies,
    gmx,
    grompp,
    mdmini,
    oracle,
    read_energies,
    read_trr,
    rms,
    run_both,
    shortest,
)


@pytest.mark.parametrize("name", cases.COMPARED)
def test_dynamics_follow_gromacs(name, mixture, known_options, backend, tmp_path):
    settings = cases.COMPARED[name]
    if missing := settings.keys() - known_options:
        pytest.skip(f"this grompp has no {missing}")
    if name == "shake" and not DOUBLE_ORACLE:
        pytest.skip("only gmx_d converges SHAKE this far")
    grompp(tmp_path, mixture, settings)
    run_both(tmp_path, backend)
    assert_follows_gromacs(tmp_path)


# The force jumps at a plain cut-off, so trajectories soon part, but the energy does not jump.
def test_plain_cutoff_has_gromacs_energy(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, {"coulombtype": "cut-off", "nsteps": 0})
    run_both(tmp_path, backend)
    own, expected = read_energies(tmp_path / "own.edr"), read_energies(tmp_path / "gmx.edr")
    assert own["Coulomb (SR)"] == pytest.approx(expected["Coulomb (SR)"], abs=0.5)


@pytest.mark.parametrize("constraints", ["none", "all-bonds"])
def test_minimisation_takes_gromacs_steps_and_reports_alike(constraints, mixture, backend, tmp_path):
    grompp(
        tmp_path,
        mixture,
        cases.MINIMISATION
        | {"constraints": constraints, "nstfout": 0, "nstenergy": 1, "lincs-order": 24, "lincs-iter": 12},
    )
    reports = [result.stderr for result in run_both(tmp_path, backend)]
    own, expected = read_energies(tmp_path / "own.edr"), read_energies(tmp_path / "gmx.edr")
    assert list(own) == list(expected)
    np.testing.assert_array_equal(own["Time"], expected["Time"])
    np.testing.assert_allclose(own["Potential"], expected["Potential"], atol=1)

    layout = (
        r"Steepest Descents (.*)\nPotential Energy  = (.*)\n"
        r"Maximum force     = (.*) on atom (\d+)\nNorm of force     = (.*)\n"
    )
    (outcome, *numbers), (expected_outcome, *expected_numbers) = (
        re.search(layout, report).groups() for report in reports
    )
    assert outcome == expected_outcome
    np.testing.assert_allclose(np.array(numbers, float), np.array(expected_numbers, float), rtol=3e-3)
    (frame,), (expected_frame,) = read_trr(tmp_path / "own.trr"), read_trr(tmp_path / "gmx.trr")
    assert np.abs(shortest(frame["x"] - expected_frame["x"], frame["box"])).max() < 1e-4


@pytest.mark.parametrize("suffix", ["trr", "xtc", "gro", "pdb", "g96"])
def test_rerun_gives_gromacs_energies(suffix, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, cases.COMPARED["centred-references"] | {"nstxout": 5, "dispcorr": "enerpres"})
    oracle("-o", "source.trr", cwd=tmp_path)
    gmx("trjconv", "-f", "source.trr", "-o", f"frames.{suffix}", "-novel", cwd=tmp_path, stdin="0\n")
    run_both(tmp_path, backend, "-rerun", f"frames.{suffix}")
    assert len(read_energies(tmp_path / "own.edr")["Time"]) == 5
    assert_both_wrote_the_same_energies(tmp_path)
    own, expected = read_trr(tmp_path / "own.trr")[0], read_trr(tmp_path / "gmx.trr")[0]
    assert rms(own["f"] - expected["f"]) < 2e-5 * rms(expected["f"])


def test_a_rerun_of_a_checkpoint_gives_the_last_energy_of_its_run(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, cases.BERENDSEN | cases.ISOTROPIC)
    oracle(cwd=tmp_path)
    (tmp_path / "state.cpt").rename(tmp_path / "STATE.CPT")
    mdmini("-rerun", "STATE.CPT", "-e", "own", *backend, cwd=tmp_path)
    own, expected = read_energies(tmp_path / "own.edr"), read_energies(tmp_path / "ener.edr")
    assert (own["Time"], own["Potential"]) == (pytest.approx([0.02]), pytest.approx(expected["Potential"][-1:], abs=1))


@pytest.mark.parametrize("group", ["CHN", "W4"])
def test_an_input_cut_down_by_convert_tpr_reruns_as_in_gromacs(group, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, cases.BERENDSEN | {"comm-grps": "CHN solvent"}, "-o", "whole")
    gmx("convert-tpr", "-s", "whole", "-n", "-o", "topol", cwd=tmp_path, stdin=f"{group}\n")
    oracle("-s", "whole", cwd=tmp_path)
    gmx("trjconv", "-s", "whole", "-f", "traj.trr", "-n", "-o", "part.trr", cwd=tmp_path, stdin=f"{group}\n")
    run_both(tmp_path, backend, "-rerun", "part.trr")
    assert_both_wrote_the_same_energies(tmp_path)


def test_a_minimisation_writes_gromacs_frames(mixture, tmp_path):
    grompp(tmp_path, mixture, cases.MINIMISATION | {"constraints": "none", "nsteps": 14, "nstxout": 3, "nstfout": 2})
    run_both(tmp_path, ["-nb", "cpu"])
    own, expected = (
        [(frame["step"], list(frame)) for frame in read_trr(tmp_path / f"{name}.trr")] for name in ("own", "gmx")
    )
    assert own == expected


def test_energy_is_conserved_as_well_as_by_gromacs(mixture, backend, tmp_path):
    usual = {"verlet-buffer-tolerance": 0.005, "nstlist": 10, "lincs-order": 4, "lincs-iter": 1, "dt": 0.002}
    quiet = dict.fromkeys(("nstxout", "nstvout", "nstfout", "nstlog"), 0)
    grompp(tmp_path, mixture, usual | quiet | {"nsteps": 5000, "nstcalcenergy": 10, "nstcomm": 100})
    mdmini("-s", "topol", "-deffnm", "own", *backend, cwd=tmp_path)
    gmx("mdrun", "-s", "topol", "-deffnm", "gmx", "-ntmpi", 1, "-nb", "cpu", "-pin", "off", cwd=tmp_path)

    def drift_and_noise(name):
        energies = read_energies(tmp_path / f"{name}.edr")
        time, per_atom = energies["Time"], energies["Total Energy"] / 1251
        line = np.polyfit(time, per_atom, 1)
        return abs(line[0]), np.std(per_atom - np.polyval(line, time))

    (drift, noise), (peer_drift, peer_noise) = drift_and_noise("own"), drift_and_noise("gmx")
    print(f"drift {drift:.1e} against {peer_drift:.1e} kJ/mol/ps per atom; noise {noise:.1e} against {peer_noise:.1e}")
    resolution = 2e-4  # a run of 10 ps cannot tell smaller drifts apart
    assert drift < peer_drift + resolution
    assert noise < 1.5 * peer_noise


# At an ensemble temperature of zero C-rescale has no noise, so its seed cannot matter.
def test_c_rescale_takes_its_noise_from_the_ensemble_temperature(mixture, known_options, backend, tmp_path):
    if not cases.OWN_ENSEMBLE.keys() <= known_options:
        pytest.skip("this grompp has no ensemble-temperature")

    def volumes(kelvin, seed):
        settings = cases.ISOTROPIC | cases.OWN_ENSEMBLE | {"pcoupl": "c-rescale", "ensemble-temperature": kelvin}
        grompp(tmp_path, mixture, settings | {"ld-seed": seed})
        mdmini(*backend, cwd=tmp_path)
        return read_energies(tmp_path / "ener.edr")["Volume"]

    cold = volumes(0, 1)
    assert np.ptp(cold) > 1e-4 * cold[0]
    np.testing.assert_allclose(volumes(0, 2), cold, rtol=1e-6)
    assert abs(volumes(300, 1)[-1] - volumes(300, 2)[-1]) > 1e-4 * cold[0]


# The input is too tight for the polynomial split. So a GPU times finer meshes, and cuFFT is slow at a prime size.
def test_a_tuned_mesh_gives_what_gromacs_gives_on_that_mesh(mixture, backend, tmp_path):
    def mesh(sizes):
        return {f"fourier-n{axis}": size for axis, size in zip("xyz", sizes, strict=True)} | {
            "ewald-rtol": 1e-7,
            "pme-order": 6,
        }

    grompp(tmp_path, mixture, mesh([37, 37, 37]))
    flags = ["-nb", "gpu"] if "gpu" in backend else ["-nb", "cpu", "-pmegrid", 40, 42, 48]
    sizes = re.search(
        r"Coulomb mesh: (\d+) x (\d+) x (\d+)", mdmini("-s", "topol", "-deffnm", "own", *flags, cwd=tmp_path).stderr
    ).groups()
    assert min(map(int, sizes)) > 37
    grompp(tmp_path, mixture, mesh(sizes))
    oracle("-s", "topol", "-deffnm", "gmx", cwd=tmp_path)
    own, expected = (read_trr(tmp_path / name)[0]["f"] for name in ("own.trr", "gmx.trr"))
    assert rms(own - expected) < 2e-5 * rms(expected)
    assert_both_wrote_the_same_energies(tmp_path)


@pytest.mark.parametrize("level", ["baseline", "AVX2", "AVX-512"])
@pytest.mark.parametrize("case", ["force-switch", "lj-pme", "reaction-field"])
def test_each_simd_level_follows_gromacs(level, case, mixture, tmp_path):
    grompp(tmp_path, mixture, cases.COMPARED[case])
    report = mdmini("-nb", "cpu", "-notunepme", "-ntomp", 3, cwd=tmp_path, MDMINI_SIMD=level).stderr
    if f"with {level} kernels" not in report:
        pytest.skip(f"this CPU has no {level}")
    oracle("-e", "expected", cwd=tmp_path)
    assert_same_energies(read_energies(tmp_path / "ener.edr"), read_energies(tmp_path / "expected.edr"))
