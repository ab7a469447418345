"""A force that is defined outside src/, in tests/trap, against the same equations in numpy."""

import re
from pathlib import Path

import numpy as np
import pytest
from harness import MDMINI, assert_same_bytes, gmx, oracle, overflows, read_energies, read_trr, run

MASS, DT, STEPS = 40, 0.002, 150  # as in the fixture `gas`


def trap(folder, name, *arguments, **environment):
    program = Path(MDMINI).with_name("mdmini_trap")
    return run(program, "-s", "topol", "-deffnm", name, *arguments, cwd=folder, **environment)


def assert_follows_the_equations(folder, name):
    frames = read_trr(folder / f"{name}.trr")
    x, v, energies, centres = frames[0]["x"], frames[0]["v"], [], []
    for step in range(STEPS + 1):
        if step == STEPS:
            np.testing.assert_allclose(frames[-1]["x"], x, atol=5e-5)
        offsets, frequency2 = x - x.mean(axis=0), 64 * (1 + step / 1000)
        energies.append(MASS / 2 * frequency2 * np.sum(offsets**2))
        centres.append(x[:, 0].mean())
        v = v - DT * frequency2 * offsets
        x = x + DT * v

    terms = read_energies(folder / f"{name}.edr")
    for values in (terms["Trap"], terms["Potential"], terms["Vir-XX"] + terms["Vir-YY"] + terms["Vir-ZZ"]):
        np.testing.assert_allclose(values, energies[::10], rtol=2e-5)
    np.testing.assert_allclose(terms["Trap centre"], centres[::10], atol=1e-5)
    steps, table = np.arange(0, STEPS + 1, 7), folder / f"{name}_trap.xvg"
    np.testing.assert_allclose(np.loadtxt(table), np.column_stack([steps * DT, steps + 1, energies[::7]]), rtol=2e-5)
    assert table.read_text().count("# time") == 1


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_force_survives_list_overflows(ranks, gas, backend):
    trap(gas, "md", "-ntmpi", ranks, *backend)
    assert overflows(gas / "md.log") >= 2
    assert_follows_the_equations(gas, "md")


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_force_survives_checkpoints(ranks, gas, backend):
    flags = ["-reprod", "-ntmpi", ranks, *backend]
    trap(gas, "whole", *flags)
    for steps in (42, 38):  # The first part ends between two searches, and on a step with a row.
        trap(gas, "parts", "-cpi", "-nsteps", steps, *flags)
    with (gas / "parts_trap.xvg").open("a") as table:
        table.write("a row from after the checkpoint\n")
    trap(gas, "parts", "-cpi", *flags)
    assert_follows_the_equations(gas, "parts")
    assert_same_bytes(gas, "whole", "parts")
    assert (gas / "whole_trap.xvg").read_bytes() == (gas / "parts_trap.xvg").read_bytes()
    gmx("dump", "-cp", "parts.cpt", cwd=gas)


def test_a_changed_file_of_the_force_is_not_appended_to(gas):
    trap(gas, "md", "-nb", "cpu", "-nsteps", 20)
    (gas / "md_trap.xvg").write_text("# another run's\n" * 20)
    result = trap(gas, "md", "-nb", "cpu", "-cpi", check=False)
    assert result.returncode == 1
    assert re.search(r"Cannot append.*\n  - md_trap.xvg", result.stderr)


def test_the_host_sees_each_of_its_steps_once(gas, backend):
    result = trap(gas, "md", *backend, TRAP_USES_HOST="1")
    assert overflows(gas / "md.log") >= 2
    assert re.findall(r"The host sees step (\d+)", result.stderr) == [str(step) for step in range(0, STEPS + 1, 5)]
    assert_follows_the_equations(gas, "md")


@pytest.mark.parametrize("ranks", [1, 2])
def test_perturbed_pairs_survive_list_overflows(ranks, gas, backend):
    probe = (
        "P 40 0 A 0 0\n[ nonbond_params ]\nP X 1 1e-3 1e-6\n[ moleculetype ]\nP 0\n[ atoms ]\n1 P 1 X X 1 0 40 X 0 40\n"
    )
    topology = (gas / "topol.top").read_text().replace("[ moleculetype ]", probe + "[ moleculetype ]")
    (gas / "topol.top").write_text(topology.replace("X 1000", "P 10\nX 990"))
    with (gas / "grompp.mdp").open("a") as settings:
        settings.write("free-energy = yes\ninit-lambda = 0.8\nsc-alpha = 0.5\nsc-power = 1\n")
    gmx("grompp", "-maxwarn", 5, cwd=gas)
    trap(gas, "md", "-ntmpi", ranks, *backend)
    assert overflows(gas / "md.log") >= 2
    oracle("-rerun", "md.trr", "-g", "rerun", cwd=gas)
    own, expected = (read_energies(gas / name)["dVremain/dl"] for name in ("md.edr", "ener.edr"))
    assert np.abs(expected).max() > 100
    np.testing.assert_allclose(own[::5], expected, rtol=1e-4, atol=1e-3)
