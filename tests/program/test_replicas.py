"""Replica exchange in temperature."""

import random
import re
import shutil

import numpy as np
import pytest
from cases import AVERAGED, BERENDSEN, MINIMISATION, NPT, PISTON, PULL, V_RESCALE
from harness import (
    AS_ROOT,
    BOLTZMANN,
    MDMINI,
    MPIRUN,
    assert_same_bytes,
    grompp,
    kill_after_checkpoint,
    mdmini,
    read_energies,
    read_trr,
    read_xvg,
    run,
    shortest,
    step_of,
    terminate_after,
)

BAR = 0.0602214  # kJ/mol/nm^3
KELVINS = (300, 303, 306)
EVERY_STEP = {"nstxout": 1, "nstvout": 1, "nstenergy": 1, "nstcalcenergy": 1}


def prepare(folder, structure, settings, last=None, kelvins=KELVINS):
    """Returns the flags. `last` is what only the last member has."""
    for index, kelvin in enumerate(kelvins):
        (folder / str(index)).mkdir()
        own = {"ref-t": f"{kelvin} {kelvin}", "ld-seed": 5 + index, "ref-p": 1 + 100 * index}
        grompp(folder / str(index), structure, settings | own | (last or {} if index == len(kelvins) - 1 else {}))
    return ["-s", "topol", "-multidir", *range(len(kelvins))]


def exchange_lines(log):
    return [
        line for line in log.read_text().splitlines() if line.startswith(("Repl ex", "Repl pr", "Accepted", "Order"))
    ]


@pytest.mark.parametrize("launch", [[MDMINI], [MDMINI, "-ntmpi", 6], [*MPIRUN, "-np", 6, MDMINI]])
def test_the_first_attempt_follows_from_runs_without_exchange(launch, mixture, backend, tmp_path):
    flags = [*prepare(tmp_path, mixture, NPT | EVERY_STEP, kelvins=(300, 330, 360)), *backend]
    mdmini(*flags, "-deffnm", "plain", cwd=tmp_path)
    run(*launch, *flags, "-deffnm", "swaps", "-replex", 10, cwd=tmp_path, **AS_ROOT)

    cold, warm = (read_energies(tmp_path / f"{k}/plain.edr") for k in "01")
    beta = 1 / (BOLTZMANN * np.array([300, 330]))
    energy = (beta[0] - beta[1]) * (warm["Potential"][10] - cold["Potential"][10])
    volume = (beta[0] * 1 - beta[1] * 101) * BAR * (warm["Volume"][11] - cold["Volume"][11])
    log = (tmp_path / "0/swaps.log").read_text()
    stated = re.search(r"at step 10 time 0.01000\nRepl 0 <-> 1  dE_term = +(\S+) \(kT\)\n  dpV = +(\S+)", log)
    assert float(stated[1]) == pytest.approx(energy, abs=0.005)
    assert float(stated[2]) == pytest.approx(volume, rel=0.01)
    assert log.count("Replica exchange at step") == 1  # The last step has none.

    assert "Repl ex  0 x  1    2\n" in log
    for member, source, warming in ((0, 1, 300 / 330), (1, 0, 330 / 300), (2, 2, 1)):
        own = read_trr(tmp_path / f"{member}/swaps.trr")[11]
        expected = read_trr(tmp_path / f"{source}/plain.trr")[11]
        np.testing.assert_allclose(own["box"], expected["box"], atol=1e-5)
        assert np.abs(shortest(own["x"] - expected["x"], own["box"])).max() < 1e-4
        np.testing.assert_allclose(own["v"], np.sqrt(warming) * expected["v"], atol=0.01)


@pytest.mark.parametrize(
    ("settings", "more"),
    [
        (NPT | {"verlet-buffer-tolerance": 0.005, "nstlist": 10}, ["-replex", 20]),
        (PISTON | {"nstxout-compressed": 10}, ["-replex", 7, "-nex", 5, "-ntmpi", 6]),
        (V_RESCALE | {"integrator": "sd", "nstxout-compressed": 10}, ["-replex", 30, "-reseed", 3]),
    ],
)
def test_a_run_in_parts_gives_the_bytes_and_statistics_of_a_whole_one(settings, more, mixture, backend, tmp_path):
    flags = [*prepare(tmp_path, mixture, settings | {"nsteps": 240}), *backend[:2], *more, "-reprod"]
    mdmini(*flags, "-deffnm", "whole", cwd=tmp_path)
    for steps in (60, 1, 52, -2):
        mdmini(*flags, "-deffnm", "parts", "-cpi", "-nsteps", steps, cwd=tmp_path)
    for folder in tmp_path.iterdir():
        assert_same_bytes(folder, "whole", "parts")
        assert exchange_lines(folder / "parts.log") == exchange_lines(tmp_path / "0/whole.log")
        whole, parts = (
            (folder / f"{name}.log").read_text().split("exchange statistics")[-1] for name in ("whole", "parts")
        )
        assert whole.split("Where the time")[0] == parts.split("Where the time")[0]
    assert not re.search(r"Matrix\n.*\nRepl  1.0000", whole)  # Some swaps were accepted.


def test_averages_of_pulling_stay_with_their_directory(mixture, backend, tmp_path):
    def forces(name, settings):
        folder = tmp_path / name
        folder.mkdir()
        flags = prepare(folder, mixture, V_RESCALE | PULL | settings | {"nsteps": 40}, kelvins=(300, 301))
        mdmini(*flags, *backend, "-replex", 15, cwd=folder)
        assert "Repl ex  0 x  1" in (folder / "0/md.log").read_text()
        return read_xvg(folder / "0/pullf.xvg")[1][1:, 1]

    each = forces("each", {"pull-nstfout": 1})
    averages = forces("averages", AVERAGED | {"pull-nstfout": 20})
    np.testing.assert_allclose(averages, each.reshape(2, 20).mean(axis=1), atol=2e-3)


def test_kills_at_random_moments_change_no_byte(mixture, backend, tmp_path):
    kills, steps = 20, 1000
    flags = [*prepare(tmp_path, mixture, NPT | {"nsteps": steps}), *backend, "-replex", 5, "-reprod", "-cpt", 0]
    mdmini(*flags, "-deffnm", "whole", cwd=tmp_path)
    dice, checkpoint = random.Random(6), tmp_path / "0/killed.cpt"
    for _ in range(kills):
        delay = dice.choice([0, dice.uniform(0, 0.02)])
        kill_after_checkpoint(checkpoint, delay, *flags, "-deffnm", "killed", "-cpi", cwd=tmp_path)
    mdmini(*flags, "-deffnm", "killed", "-cpi", cwd=tmp_path)
    for folder in tmp_path.iterdir():
        assert_same_bytes(folder, "whole", "killed")


@pytest.mark.parametrize("parts", [1, 2])
def test_members_that_are_one_checkpoint_ahead_go_back(parts, mixture, tmp_path):
    flags = [*prepare(tmp_path, mixture, NPT | {"nsteps": 60}), "-nb", "cpu", "-replex", 5, "-reprod"]
    mdmini(*flags, "-deffnm", "whole", cwd=tmp_path)
    for _ in range(parts):
        mdmini(*flags, "-deffnm", "md", "-cpi", "-nsteps", 20, cwd=tmp_path)
    (tmp_path / "1/md.cpt").unlink()
    if parts == 2:
        result = mdmini(*flags, "-deffnm", "md", "-cpi", cwd=tmp_path, check=False)
        assert (result.returncode, "0: step 40\n  1: none\n  2: step 40" in result.stderr) == (1, True)
        shutil.move(tmp_path / "1/md_prev.cpt", tmp_path / "1/md.cpt")
    assert mdmini(*flags, "-deffnm", "md", "-cpi", cwd=tmp_path).stderr.count("so this one goes back") == 2
    for folder in tmp_path.iterdir():
        assert_same_bytes(folder, "whole", "md")


def test_a_signal_stops_all_on_one_step_whatever_their_lists(mixture, backend, tmp_path):
    flags = [*prepare(tmp_path, mixture, NPT | {"nsteps": -1}, {"nstlist": 7}), *backend, "-replex", 100000]
    assert terminate_after("3 running: step", *flags, "-v", cwd=tmp_path) == 1
    assert len({step_of(folder / "state.cpt") for folder in tmp_path.iterdir()}) == 1


@pytest.mark.parametrize(
    ("last", "phrase"),
    [
        ({"ref-t": "303 303"}, "1 has 303 K and 2 has 303 K"),
        ({"ref-t": "310 320"}, "In 2: Replica exchange needs one constant temperature"),
        ({"tcoupl": BERENDSEN["tcoupl"]}, "In 2: Replica exchange needs a thermostat"),
        (MINIMISATION | {"pcoupl": "no"}, "In 2: Replica exchange needs dynamics"),
        ({"nsteps": 21}, "0 and 2 differ in nsteps"),
        ({"pcoupl": "no"}, "0 and 2 differ in pcoupl"),
        ({"dispcorr": "enerpres"}, "0 and 2 differ in DispCorr"),
        ({"topology": "[ angles ]\n1 2 3 1 100 50"}, "0 and 2 differ in the force field's parameters"),
    ],
)
def test_members_that_cannot_exchange_are_refused_with_the_difference(last, phrase, mixture, tmp_path):
    result = mdmini(*prepare(tmp_path, mixture, NPT, last), "-replex", 5, "-nb", "cpu", cwd=tmp_path, check=False)
    assert (result.returncode, result.stderr.count("mdmini: error"), list(tmp_path.rglob("*.log"))) == (1, 1, [])
    assert phrase in result.stderr


@pytest.mark.parametrize("launch", [[MDMINI, "-ntmpi", 6], [*MPIRUN, "-np", 3, MDMINI]])
def test_one_member_that_blows_up_ends_all(launch, mixture, tmp_path):
    flags = prepare(tmp_path, mixture, V_RESCALE | {"nsteps": -1}, {"ref-t": "1e9 1e9"})
    result = run(*launch, *flags, "-replex", 1000, "-nb", "cpu", cwd=tmp_path, check=False, **AS_ROOT)
    assert (result.returncode, result.stderr.count("mdmini: error")) == (1, 1)
    assert "In 2: By step" in result.stderr
