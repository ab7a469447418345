"""Free-energy runs, against GROMACS, finite differences and runs at the foreign states."""

import re
import shutil

import numpy as np
import pytest
from cases import ALCHEMY, GAPSYS, GROWTH, HYBRID, HYBRID_TERMS, IONS, NPT, PERTURBED, UNRESTRICTED, V_RESCALE
from harness import (
    BOLTZMANN,
    assert_same_bytes,
    gmx,
    grompp,
    mdmini,
    oracle,
    read_energies,
    read_trr,
    read_xvg,
    rms,
    shortest,
)

NEW_MASSES = {old: new for old, new in HYBRID_TERMS.items() if "CHN" in old}
# A rerun cannot have perturbed masses or constraints. It has the terms whose derivative GROMACS gets wrong.
RERUN_TERMS = HYBRID_TERMS | {old: new.rsplit(" ", 1)[0] + " " + old.split()[-1] for old, new in NEW_MASSES.items()}
RERUN_TERMS |= {"1 3 9 12 1 60 10 2": "1 3 9 12 1 60 10 2 90 4 2", "2 3 1 30 0.3 1": "2 3 1 30 3 1 70 9 1"}
RERUN_TERMS |= {"2 3 2 0.153 2e6": "2 3 2 0.153 2e6 0.15 3e6", "8 9 10 9 0.4 200": "8 9 10 9 0.4 200 0.6 500"}
COMPONENTS = ("coul", "vdw", "bonded", "restraint")


def table_of(states):
    return {f"{name}-lambdas": " ".join(map(str, column)) for name, column in zip(COMPONENTS, states.T, strict=True)}


@pytest.mark.parametrize("name", PERTURBED)
def test_runs_follow_gromacs(name, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, PERTURBED[name])
    mdmini("-s", "topol", "-deffnm", "own", *backend, cwd=tmp_path)
    oracle("-s", "topol", "-deffnm", "gmx", cwd=tmp_path)
    (first, last), (expected_first, expected_last) = read_trr(tmp_path / "own.trr"), read_trr(tmp_path / "gmx.trr")
    assert rms(first["f"] - expected_first["f"]) < 2e-5 * rms(expected_first["f"])
    assert np.abs(shortest(last["x"] - expected_last["x"], last["box"])).max() < 3e-5

    own, expected = read_energies(tmp_path / "own.edr"), read_energies(tmp_path / "gmx.edr")
    assert list(own) == list(expected)
    for term, values in expected.items():
        allowance = 3 if term.startswith(("Pres", "#Surf")) else 0.8
        np.testing.assert_allclose(own[term], values, rtol=5e-5, atol=allowance, err_msg=term)
    (labels, rows), (expected_labels, expected_rows) = read_xvg(tmp_path / "own.xvg"), read_xvg(tmp_path / "gmx.xvg")
    assert labels == expected_labels
    # The force of a constraint is the small difference of two rounded positions.
    allowance = 0.5 if PERTURBED[name]["edits"].keys() >= HYBRID_TERMS.keys() else 0.03
    np.testing.assert_allclose(rows, expected_rows, rtol=5e-5, atol=allowance)


@pytest.mark.parametrize("settings", [{}, GAPSYS, {"sc-power": 2, "vdw-modifier": "force-switch", "rvdw-switch": 0.5}])
def test_derivatives_and_foreign_energies_are_those_of_other_runs(settings, mixture, backend, tmp_path):
    step, own = 0.02, np.array([0.4, 0.3, 0.6, 0.5])
    states = np.array([own, *(own + step * np.eye(4)), *(own - step * np.eye(4)), [1, 0.9, 0, 0], [0, 0, 1, 1]])
    settings = settings | table_of(states) | {"calc-lambda-neighbors": -1, "dhdl-print-energy": "potential"}
    settings = (
        HYBRID
        | settings
        | {"edits": RERUN_TERMS, "constraints": "none", "fep-lambdas": "", "mass-lambdas": "", "dispcorr": "ener"}
    )
    rows = []
    for state in range(len(states)):
        grompp(tmp_path, mixture, settings | {"init-lambda-state": state})
        mdmini("-rerun", mixture, *backend, cwd=tmp_path)
        rows.append(read_xvg(tmp_path / "dhdl.xvg")[1][0])
    potentials, slopes, foreign = np.array(rows)[:, 1], rows[0][2:6], rows[0][6:]

    np.testing.assert_allclose(foreign, potentials - potentials[0], atol=0.01)
    assert np.abs(slopes).min() > 1
    # The foreign energies have just been shown to be the runs' own, and have less rounding.
    np.testing.assert_allclose(slopes, (foreign[1:5] - foreign[5:9]) / (2 * step), atol=0.02, rtol=1e-3)


@pytest.mark.parametrize("ranks", [1, 4])
def test_the_slab_correction_is_linear_between_plain_runs_of_gromacs(ranks, mixture, backend, tmp_path):
    """GROMACS's own forces from it are wrong once charges are perturbed."""

    def correction(settings, program, *flags):
        results = []
        for geometry in ("3dc", "3d"):
            grompp(tmp_path, mixture, settings | {"ewald-geometry": geometry, "nsteps": 0})
            program(*flags, cwd=tmp_path)
            result = [read_trr(tmp_path / "traj.trr")[0]["f"], read_energies(tmp_path / "ener.edr")["Coul. recip."][0]]
            results.append([*result, read_xvg(tmp_path / "dhdl.xvg")[1][0, 1:] if "free-energy" in settings else 0])
        return [slab - bulk for slab, bulk in zip(*results, strict=True)]

    force_a, energy_a, _ = correction({"edits": UNRESTRICTED}, oracle)
    force_b, energy_b, _ = correction({"edits": UNRESTRICTED | {"1 NA 1 NA NA 1 1": "1 NA 1 NA NA 1 0"}}, oracle)
    force, energy, row = correction(IONS, mdmini, "-ntmpi", ranks, *backend)
    assert abs(energy_b - energy_a) > 100
    np.testing.assert_allclose(force, 0.6 * force_a + 0.4 * force_b, atol=0.05)
    np.testing.assert_allclose(energy, 0.6 * energy_a + 0.4 * energy_b, atol=0.02)
    # The row has dH/dlambda of the charges and of Lennard-Jones, and the states with coul-lambda = 0, 0.4 and 0.9.
    np.testing.assert_allclose(row, (energy_b - energy_a) * np.array([1, 0, -0.4, 0, 0.5]), atol=0.02)


@pytest.mark.parametrize("integrator", ["md", "md-vv"])
def test_slow_growth_changes_the_energy_by_its_work(integrator, mixture, backend, tmp_path):
    """Velocities stay as they are while masses change, so the kinetic part of dH/dlambda is at fixed velocities."""
    settings = {"integrator": integrator, "dt": 0.0005, "nsteps": 400, "delta-lambda": 1 / 400, "nstdhdl": 1}
    grompp(tmp_path, mixture, GROWTH | settings | {"dhdl-print-energy": "total", "nstcalcenergy": 1})
    mdmini(*backend, cwd=tmp_path)
    _, energy, slope = read_xvg(tmp_path / "dhdl.xvg")[1].T
    work = np.concatenate([[0], np.cumsum(slope[1:] + slope[:-1]) / 800])
    assert np.ptp(work) > 10
    np.testing.assert_allclose(energy - energy[0], work, atol=0.1 * np.ptp(work))


@pytest.mark.parametrize("settings", [IONS, HYBRID | {"constraints": "none"}])
def test_default_ewald_settings_are_as_accurate_as_the_inputs(settings, mixture, backend, tmp_path):
    """The errors are those of dV/dlambda over ten frames."""
    settings = settings | {"coulomb-modifier": "none", "fep-lambdas": "", "nstxout": 50, "nstvout": 50}
    grompp(tmp_path, mixture, settings | {"nsteps": 500})
    mdmini("-s", "topol", "-deffnm", "frames", *backend, cwd=tmp_path)

    def slope(frame, more, *flags):
        grompp(tmp_path, mixture, settings | {"nsteps": 0} | more, "-t", "frames.trr", "-time", 0.05 * frame - 0.001)
        said = mdmini(*flags, *backend[:2], cwd=tmp_path).stderr
        assert ("polynomial split" in said) == (not flags)
        return read_energies(tmp_path / "ener.edr")["dVcoul/dl"][0]

    errors = []
    for frame in range(1, 11):
        converged = slope(frame, {"ewald-rtol": 1e-8, "pme-order": 6, "fourierspacing": 0.04}, "-notunepme")
        errors.append([slope(frame, {}) - converged, slope(frame, {}, "-notunepme") - converged])
    chosen, kept = np.linalg.norm(errors, axis=0)
    assert chosen <= kept


@pytest.mark.parametrize("flags", [["-ntmpi", 2], ["-ntmpi", 4, "-npme", 1]])
@pytest.mark.parametrize("name", ["hybrid", "all-water", "growth-all-bonds"])
def test_domains_give_the_same_rows(name, flags, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, PERTURBED[name])
    mdmini("-dhdl", "whole", *backend, cwd=tmp_path)
    mdmini("-dhdl", "parts", *backend, *flags, cwd=tmp_path)
    whole, parts = (read_xvg(tmp_path / f"{run}.xvg")[1] for run in ("whole", "parts"))
    np.testing.assert_allclose(parts, whole, rtol=5e-5, atol=0.5)


@pytest.mark.parametrize("settings", [HYBRID, GROWTH, IONS | {"separate-dhdl-file": "no", "nstenergy": 20}])
def test_a_continued_run_writes_the_bytes_of_an_unbroken_one(settings, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, NPT | settings)
    flags = ["-s", "topol", "-reprod", *backend]
    mdmini(*flags, "-deffnm", "whole", cwd=tmp_path)
    mdmini(*flags, "-deffnm", "parts", "-nsteps", 13, cwd=tmp_path)
    mdmini(*flags, "-deffnm", "parts", "-cpi", cwd=tmp_path)
    assert_same_bytes(tmp_path, "whole", "parts")
    if "separate-dhdl-file" not in settings:
        assert (tmp_path / "whole.xvg").read_text() == (tmp_path / "parts.xvg").read_text()


@pytest.mark.parametrize("separate", ["yes", "no"])
def test_checkpoints_pass_to_and_from_gromacs(separate, mixture, backend, tmp_path):
    settings = {"separate-dhdl-file": separate, "nsteps": 40, "nstenergy": 20, "mass-lambdas": "0 0.5 0.7 1"}
    grompp(tmp_path, mixture, HYBRID | settings | {"calc-lambda-neighbors": 0})
    mdmini("-s", "topol", "-deffnm", "whole", *backend, cwd=tmp_path)
    mdmini("-s", "topol", "-deffnm", "parts", "-nsteps", 20, *backend, cwd=tmp_path)
    gmx("mdrun", "-s", "topol", "-deffnm", "parts", "-cpi", "-nsteps", 10, "-ntmpi", 1, "-nb", "cpu", cwd=tmp_path)
    mdmini("-s", "topol", "-deffnm", "parts", "-cpi", *backend, cwd=tmp_path)
    for run in ("whole", "parts") if separate == "no" else ():
        gmx("energy", "-f", run, "-s", "topol", "-odh", run, cwd=tmp_path)
    whole, parts = (read_xvg(tmp_path / f"{run}.xvg")[1] for run in ("whole", "parts"))
    np.testing.assert_allclose(whole[:, 0], 0.005 * np.arange(9))
    if separate == "no" and len(parts) == 6:  # GROMACS 2022 drops the rows that wait in any checkpoint.
        whole = np.delete(whole, [1, 2, 3], axis=0)
    np.testing.assert_allclose(parts, whole, atol=1)
    np.testing.assert_allclose(parts[:, 2], whole[:, 2], atol=0.05)  # That is the kinetic energy's.


@pytest.mark.parametrize("modifier", ["potential-shift", "force-switch", "potential-switch"])
def test_a_softened_atom_may_pass_right_through_another(modifier, mixture, backend, tmp_path):
    """The soft core is flat there, so every distance below a picometre must give the same result."""
    settings = IONS | {"init-lambda-state": 2, "coul-lambdas": "0 1 1 1", "sc-coul": "no", "nsteps": 1}
    settings |= {"vdw-modifier": modifier, "rvdw-switch": 0.5, "energygrps": "NA"}
    (tmp_path / "reference.gro").symlink_to(mixture.with_name("reference.gro"))
    lines = mixture.read_text().splitlines(keepends=True)
    first = lines.index("POSITION\n") + 1
    sodium, chloride = first + 27, first + 29
    results = []
    for distance in (1e-3, 1e-4, 0):
        x = np.array(lines[chloride][24:].split(), float) + np.array([distance, 0, 0])
        lines[sodium] = lines[sodium][:24] + "".join(f"{value:15.9f}" for value in x) + "\n"
        (tmp_path / "overlap.g96").write_text("".join(lines))
        grompp(tmp_path, tmp_path / "overlap.g96", settings)
        mdmini(*backend, cwd=tmp_path)
        energies = read_energies(tmp_path / "ener.edr")
        results.append([energies[term][-1] for term in ("LJ (SR)", "LJ-SR:NA-rest", "Kinetic En.")])
    np.testing.assert_allclose(results[1:], [results[0]] * 2, atol=0.3)


def test_a_rerun_takes_lambda_from_the_frames(mixture, backend, tmp_path):
    ions = ALCHEMY | {"couple-moltype": "NA", "couple-lambda1": "none", "nstxout": 5}
    grompp(tmp_path, mixture, ions | {"init-lambda": 0, "delta-lambda": 0.05})
    mdmini("-s", "topol", "-deffnm", "grown", *backend, cwd=tmp_path)
    grompp(tmp_path, mixture, ions | {"init-lambda": 1})
    mdmini("-rerun", "grown.trr", *backend, cwd=tmp_path)
    np.testing.assert_allclose(read_xvg(tmp_path / "dhdl.xvg")[1], read_xvg(tmp_path / "grown.xvg")[1], atol=0.01)


@pytest.mark.parametrize(
    ("settings", "flags", "phrase"),
    [(HYBRID, ["-rerun", "frame.g96"], "perturbed masses"), (GROWTH, ["-nsteps", 30], "range from 0 to 1 by step 30")],
)
def test_runs_that_would_be_wrong_are_refused(settings, flags, phrase, mixture, tmp_path):
    grompp(tmp_path, mixture, settings)
    shutil.copy(mixture, tmp_path / "frame.g96")
    result = mdmini(*flags, cwd=tmp_path, check=False)
    assert (result.returncode, phrase in result.stderr, (tmp_path / "md.log").exists()) == (1, True, False)


@pytest.mark.parametrize("kelvins", [(300, 300, 300), (330, 300, 310)])
def test_replicas_exchange_in_lambda(kelvins, mixture, backend, tmp_path):
    for state, kelvin in enumerate(kelvins):
        (tmp_path / str(state)).mkdir()
        own = {"init-lambda-state": state, "ref-t": f"{kelvin} {kelvin}", "dhdl-print-energy": "potential"}
        grompp(tmp_path / str(state), mixture, IONS | V_RESCALE | own | {"coul-lambdas": "0 0.05 0.1 1"})
    mdmini("-multidir", 0, 1, 2, "-replex", 10, *backend, cwd=tmp_path)

    a, b = (read_xvg(tmp_path / f"{state}/dhdl.xvg")[1][2] for state in (0, 1))
    beta = 1 / (BOLTZMANN * np.array(kelvins))
    delta = (beta[0] - beta[1]) * (b[1] - a[1]) + beta[1] * a[5] + beta[0] * b[4]
    log = (tmp_path / "0/md.log").read_text()
    assert float(re.search(r"Repl 0 <-> 1  dE_term = +(\S+)", log)[1]) == pytest.approx(delta, rel=1e-3, abs=1e-3)
    assert ("in lambda\n   0   1   2\n" if kelvins[0] == kelvins[1] else "in temperature and lambda state\n") in log
    if kelvins[0] == kelvins[1]:
        assert "total" in gmx("bar", "-f", *(f"{state}/dhdl.xvg" for state in range(3)), cwd=tmp_path).stdout
        refused = mdmini("-multidir", 0, 2, 1, "-replex", 10, *backend, cwd=tmp_path, check=False)
        assert "lambda states that rise" in refused.stderr
