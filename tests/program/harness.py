"""Runs mdmini and GROMACS in scratch folders, and reads what they write."""

import contextlib
import lzma
import math
import os
import re
import shutil
import signal
import struct
import subprocess
import textwrap
import time
from pathlib import Path

import numpy as np
import pyedr

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
EXAMPLE = ROOT / "inputs/villin/villin.tpr"
MDMINI = os.environ.get("MDMINI", str(ROOT / "build/mdmini"))
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
MPIRUN = ["mpirun", "--oversubscribe", "--bind-to", "none"]
BOLTZMANN = 0.0083144626  # kJ/mol/K
DOUBLE_ORACLE = shutil.which("gmx_d") is not None
ORACLE = "gmx_d" if DOUBLE_ORACLE else "gmx"
# This conda environment has a recent GROMACS and a PLUMED; see docs/building.md.
PEERS = Path(os.environ.get("MDMINI_TEST_PEERS", ROOT / "build/peers"))

# Lists are so wide, and LINCS so well converged, that the two programs' own choices do not matter.
BASE = {
    "integrator": "md",
    "dt": 0.001,
    "nsteps": 20,
    "continuation": "yes",
    "ld-seed": 5,
    "nstxout": 20,
    "nstvout": 20,
    "nstfout": 20,
    "nstlog": 10,
    "nstenergy": 10,
    "nstcalcenergy": 5,
    "nstcomm": 5,
    "cutoff-scheme": "verlet",
    "pbc": "xyz",
    "verlet-buffer-tolerance": -1,
    "nstlist": 5,
    "rlist": 0.95,
    "coulombtype": "pme",
    "rcoulomb": 0.75,  # a point of the tables from which GROMACS takes its dispersion correction
    "rvdw": 0.75,
    "constraints": "h-bonds",
    "lincs-order": 8,
    "lincs-iter": 2,
}

GROUPS = {
    "System": range(1, 1252),
    "C1": [1],
    "C4": [4],
    "head": range(1, 4),
    "tail": range(10, 13),
    "CHN": range(1, 28),
    "solvent": range(28, 1252),
    "NA": range(28, 30),
    "CL": range(30, 32),
    "SOL": range(32, 92),
    "W4": range(92, 1252),
}


def run(*command, cwd, stdin="", check=True, **environment):
    env = os.environ | {"GMX_MAXBACKUP": "-1", "OMP_NUM_THREADS": "1", "GMX_DD_SINGLE_RANK": "0"} | environment
    words = [str(word) for word in command]
    result = subprocess.run(words, cwd=cwd, env=env, input=stdin, text=True, capture_output=True, check=False)
    assert not check or result.returncode == 0, f"{' '.join(words)}\n{result.stderr[-2500:]}"
    return result


def gmx(*arguments, **options):
    return run("gmx", "-quiet", *arguments, **options)


def mdmini(*arguments, **options):
    return run(MDMINI, *arguments, **options)


def oracle(*arguments, **options):
    return run(ORACLE, "-quiet", "mdrun", "-ntmpi", 1, "-nb", "cpu", "-notunepme", "-pin", "off", *arguments, **options)


def grompp(folder, structure, settings, *arguments, check=True):
    """Writes topol.tpr for the mixture. A `topology` setting is text to add to its chain, and `edits` maps some of
    the topology's text to what replaces it."""
    settings = BASE | settings
    topology = (
        (HERE / "mixture.top")
        .read_text()
        .replace("#ifdef RESTRAIN", settings.pop("topology", "") + "\n#ifdef RESTRAIN")
    )
    for old, new in settings.pop("edits", {}).items():
        assert topology.count(old) == 1, old
        topology = topology.replace(old, new)
    (folder / "topol.top").write_text(topology)
    (folder / "grompp.mdp").write_text("".join(f"{name} = {value}\n" for name, value in settings.items()))
    (folder / "index.ndx").write_text(
        "".join(f"[ {name} ]\n{textwrap.fill(' '.join(map(str, atoms)))}\n" for name, atoms in GROUPS.items())
    )
    reference = structure.with_name("reference.gro")
    return gmx("grompp", "-c", structure, "-r", reference, "-n", "-maxwarn", 20, *arguments, cwd=folder, check=check)


def unpack_example(folder):
    for name in ("villin.gro", "villin.top"):
        (folder / name).write_bytes(lzma.decompress(EXAMPLE.with_name(f"{name}.xz").read_bytes()))


def option_names(mdout):
    return {name.lower().replace("_", "-") for name in re.findall(r"^([\w-]+)\s*=", mdout.read_text(), re.MULTILINE)}


def step_of(checkpoint):
    return int(re.search(r"^step = (\d+)", gmx("dump", "-cp", checkpoint, cwd="/").stdout, re.MULTILINE)[1])


def read_energies(path):
    return pyedr.edr_to_dict(str(path))


def read_xvg(path):
    """Returns the subtitle and legends, and the rows."""
    text = path.read_text().replace("T = 0 (K) ", "")  # GROMACS 2022 writes that also without a thermostat.
    labels = re.findall(r'^@ (?:subtitle|s\d+ legend) "(.*)"', text, re.MULTILINE)
    return labels, np.loadtxt(path, comments=["#", "@"], ndmin=2)


def read_trr(path):
    """Frames in either precision, each a dict with the step and whichever of box, x, v and f it has."""
    data, at, frames = path.read_bytes(), 0, []
    while at < len(data):
        _, _, box, _, _, _, _, x, v, f, _, step, _ = struct.unpack_from(">13i", data, at + 24)
        real = np.dtype(f">f{box // 9}")
        at += 24 + 13 * 4 + 2 * real.itemsize
        frames.append({"step": step})
        for name, size in {"box": box, "x": x, "v": v, "f": f}.items():
            if size:
                frames[-1][name] = np.frombuffer(data[at : at + size], real).reshape(-1, 3).astype(float)
            at += size
    return frames


def shortest(differences, box):
    for axis in (2, 1, 0):
        differences = differences - np.round(differences[:, [axis]] / box[axis, axis]) * box[axis]
    return differences


def rms(vectors):
    return np.sqrt(np.mean(np.sum(vectors**2, axis=1)))


def assert_same_energies(own, expected):
    """Same terms in the same order, with values as close as two mixed-precision runs have them."""
    assert list(own) == list(expected)
    for name, values in expected.items():
        allowance = 0.02
        if name.startswith(("Coulomb (SR)", "Coul-SR", "Potential", "Total Energy", "Conserved", "Enthalpy", "Vir-")):
            allowance = 0.8
        elif name.startswith(("Pres", "#Surf")):
            allowance = 3
        elif name.startswith(("Box", "Constr", "Lamb", "Xi", "vXi")):
            allowance = 2e-4 if name.startswith(("Box-Vel", "vXi")) else 2e-5
        if not DOUBLE_ORACLE and name.startswith(("Vir-", "Pres", "#Surf")):
            allowance *= 2  # for the rounding in its constraint virial
        np.testing.assert_allclose(own[name], values, rtol=5e-5, atol=allowance, err_msg=name)


def run_both(folder, backend, *arguments):
    """Runs topol.tpr as "own" and as "gmx". Only mdmini gets the flags in `backend`."""
    own = mdmini("-s", "topol", "-deffnm", "own", *backend, *arguments, cwd=folder)
    return own, oracle("-s", "topol", "-deffnm", "gmx", *arguments, cwd=folder)


def assert_both_wrote_the_same_energies(folder):
    assert_same_energies(read_energies(folder / "own.edr"), read_energies(folder / "gmx.edr"))


def assert_follows_gromacs(folder):
    (first, last), (expected_first, expected_last) = read_trr(folder / "own.trr"), read_trr(folder / "gmx.trr")

    assert rms(first["f"] - expected_first["f"]) < 2e-5 * rms(expected_first["f"])
    assert last["step"] == expected_last["step"]
    np.testing.assert_allclose(last["box"], expected_last["box"], atol=1e-5)
    assert np.abs(shortest(last["x"] - expected_last["x"], last["box"])).max() < 2e-5
    massive = np.any(first["f"] != 0, axis=1)
    assert rms((last["v"] - expected_last["v"])[massive]) < 3e-4 * rms(expected_last["v"][massive])
    assert_both_wrote_the_same_energies(folder)


def assert_restart_changes_no_byte(folder, *flags):
    mdmini("-s", "topol", "-reprod", "-deffnm", "whole", *flags, cwd=folder)
    for more in (["-nsteps", 11], ["-cpi"]):
        mdmini("-s", "topol", "-reprod", "-deffnm", "parts", *flags, *more, cwd=folder)
    assert_same_bytes(folder, "whole", "parts")


def assert_same_bytes(folder, first, second):
    for kind in ("edr", "xtc", "trr", "gro"):
        assert (folder / f"{first}.{kind}").read_bytes() == (folder / f"{second}.{kind}").read_bytes(), kind


def start(*arguments, cwd, launcher=(), **environment):
    """mdmini in the background, with its messages in a pipe."""
    env = os.environ | {"GMX_MAXBACKUP": "-1", "OMP_NUM_THREADS": "1"} | environment
    words = [str(word) for word in (*launcher, MDMINI, *arguments)]
    return subprocess.Popen(words, cwd=cwd, env=env, stderr=subprocess.PIPE, text=True)


def await_line(process, phrase):
    assert any(phrase in line for line in process.stderr), f"mdmini ended without saying {phrase}"


def kill_after_checkpoint(checkpoint, delay, *arguments, cwd, patience=math.inf):
    """Kills an mdmini `delay` seconds after it has renewed the checkpoint, or has run for `patience`. So however the
    machine's load changes, a run makes a little progress and does not finish."""

    def contents():
        with contextlib.suppress(FileNotFoundError):
            return checkpoint.read_bytes()

    before, deadline = contents(), time.monotonic() + patience
    with start(*arguments, cwd=cwd) as process:
        while process.poll() is None and contents() in (None, before) and time.monotonic() < deadline:
            time.sleep(0.001)
        time.sleep(delay)
        process.kill()
        assert process.wait() == -signal.SIGKILL, process.stderr.read()


def terminate_after(phrase, *arguments, cwd):
    """Returns the exit status of an mdmini that gets a signal once it has said the phrase."""
    with start(*arguments, cwd=cwd) as process:
        try:
            await_line(process, phrase)
            process.terminate()
            process.communicate(timeout=20)
        finally:
            process.kill()
    return process.returncode


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def overflows(log):
    return sum(map(int, re.findall(r"were enlarged (\d+) times", log.read_text())))
