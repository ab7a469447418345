"""What scripts and users look for in the log, against the log of GROMACS."""

import re
import sys

import cases
import numpy as np
import pytest
from harness import ROOT, grompp, mdmini, oracle, read_energies, run

CASES = ["fresh-velocities", "parrinello-rahman", "annealed-nose-hoover", "cold-sd", "lj-pme", "frozen"]


@pytest.fixture(scope="module", params=CASES)
def logs(request, mixture, tmp_path_factory):
    """A folder in which both programs have run."""
    folder = tmp_path_factory.mktemp("logs")
    grompp(folder, mixture, cases.COMPARED[request.param] | {"nstenergy": 5})
    mdmini("-s", "topol", "-deffnm", "own", "-nb", "cpu", "-notunepme", cwd=folder)
    oracle("-s", "topol", "-deffnm", "gmx", cwd=folder)
    return folder


def section(log, start, end):
    return log.read_text().split(start)[1].split(end)[0].splitlines()


def test_the_parameters_are_lines_of_mdruns_log_in_its_order(logs):
    own, expected = (section(logs / f"{name}.log", "Input Parameters:\n", "\n\n") for name in ("own", "gmx"))
    known = {line.split()[0] for line in expected}
    shared = [line for line in own if line.split()[0] in known]
    assert len(shared) > max(60, len(own) - 3)
    assert [line for line in expected if line in shared] == shared


def test_the_drift_is_mdruns(logs):
    pattern = r"part #1 of length 0.02 ps.*\n  Conserved energy drift: (\S+) kJ/mol/ps per atom"
    own, expected = (re.findall(pattern, (logs / f"{name}.log").read_text()) for name in ("own", "gmx"))
    assert len(own) == len(expected) == ("= sd" not in (logs / "grompp.mdp").read_text())
    np.testing.assert_allclose(np.array(own, float), np.array(expected, float), rtol=0.01, atol=0.005)


def test_the_averages_are_those_of_gromacs_energy_file(logs):
    lines = section(logs / "own.log", "A V E R A G E S", "Where the time went")
    means = {name: values.mean() for name, values in read_energies(logs / "gmx.edr").items()}

    def below(title):
        at = next(n for n, line in enumerate(lines) if line.strip().startswith(title))
        return np.array(lines[at + 1].split(), float)

    pressure = [means[f"Pres-{row}{column}"] for row in "XYZ" for column in "XYZ"]
    np.testing.assert_allclose(np.loadtxt(lines[lines.index("   Pressure (bar)") + 1 :][:3]).ravel(), pressure, atol=6)
    np.testing.assert_allclose(below("T-"), [mean for name, mean in means.items() if name.startswith("T-")], atol=0.05)
    assert below("Box-X")[0] == pytest.approx(means.get("Box-X", 2.31), abs=1e-4)
    assert below("Volume")[1] == pytest.approx(means.get("Density", 791), abs=0.1 if "Density" in means else 1)


def test_the_plot_gives_the_drift_per_atom(logs):
    for name in ("own", "gmx"):
        run(sys.executable, ROOT / "scripts/plot.py", f"{name}.edr", "-o", "plot.svg", cwd=logs)
        whole, per_atom = re.search(r"drift (\S+) kJ/mol/ps, (\S+) per atom", (logs / "plot.svg").read_text()).groups()
        assert float(whole) / float(per_atom) == pytest.approx(1251, rel=0.01)
