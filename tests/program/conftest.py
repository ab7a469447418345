import itertools
import os

import harness
import numpy as np
import pytest
from harness import EXAMPLE, PEERS, gmx, grompp, mdmini, option_names, oracle, unpack_example

BOX = np.array([[2.31, 0, 0], [0.33, 2.31, 0], [-0.66, 0.33, 2.31]])


def lattice_structure():
    """The molecules of mixture.top: a helical chain, and the others on the lattice points furthest from it."""
    turn = np.arange(12)[:, None] * np.radians(135)
    heavy = 1.1 + np.hstack([0.06 * np.cos(turn), 0.06 * np.sin(turn), 0.106 * (np.arange(12)[:, None] - 6)])
    chain = [
        *heavy,
        heavy[0] + [0.08, 0.05, -0.05],
        heavy[0] + [0, -0.09, -0.06],
        heavy[11] + [0.05, 0.05, 0.08],
        *heavy,
    ]
    points = 0.33 * np.array(list(itertools.product(range(7), repeat=3)))
    clearance = np.linalg.norm(points[:, None] - heavy, axis=2).min(axis=1)
    generator = np.random.default_rng(1)
    free = generator.permutation(points[np.argsort(-clearance, kind="stable")[:314]])
    water = np.array([[0, 0, 0], [0.08165, 0.05774, 0], [-0.08165, 0.05774, 0], [0, 0.0148, 0]])
    sizes = [1] * 4 + [3] * 20 + [4] * 290
    others = [
        point + water[:size] @ np.linalg.qr(generator.normal(size=(3, 3)))[0]
        for point, size in zip(free, sizes, strict=True)
    ]
    lines = [
        f"    1MOL      X{n + 1:5}{x:8.3f}{y:8.3f}{z:8.3f}" for n, (x, y, z) in enumerate(np.vstack([chain, *others]))
    ]
    box = [*np.diag(BOX), 0, 0, BOX[1, 0], 0, BOX[2, 0], BOX[2, 1]]
    return "\n".join(["Mixture", str(len(lines)), *lines, " ".join(map(str, box)), ""])


@pytest.fixture(scope="session")
def mixture(tmp_path_factory):
    """The mixture at 300 K, prepared by GROMACS alone. Its restraint positions lie beside it."""
    folder = tmp_path_factory.mktemp("mixture")
    for name in ("lattice.gro", "reference.gro"):
        (folder / name).write_text(lattice_structure())
    grompp(folder, folder / "lattice.gro", {"integrator": "steep", "nsteps": 100, "continuation": "no"})
    oracle("-c", "minimum.gro", cwd=folder)
    gmx("trjconv", "-f", "minimum.gro", "-pbc", "whole", "-o", "reference.gro", cwd=folder, stdin="0\n")
    thermostat = {"tcoupl": "v-rescale", "tc-grps": "System", "tau-t": 0.05, "ref-t": 300, "nsttcouple": 2}
    grompp(folder, folder / "reference.gro", thermostat | {"nsteps": 600, "continuation": "no", "define": "-DRESTRAIN"})
    oracle("-c", "warm.g96", cwd=folder)
    return folder / "warm.g96"


@pytest.fixture(scope="session")
def slab(mixture):
    """The mixture in an upright box, with a gap above and below it."""
    gmx("editconf", "-f", mixture, "-translate", 0, 0, 0.3, "-o", "slab.g96", cwd=mixture.parent)
    path = mixture.with_name("slab.g96")
    box = "".join(f"{length:15.9f}" for length in (*np.diag(BOX)[:2], 2.95, 0, 0, BOX[1, 0], 0, 0, 0))
    path.write_text(path.read_text().split("BOX\n")[0] + f"BOX\n{box}\nEND\n")
    return path


@pytest.fixture
def gas(tmp_path):
    """Atoms that do not interact. A trap brings them together around step 100, where the pair lists overflow."""
    positions = np.random.default_rng(1).uniform(3, 9, (1000, 3))
    lines = [f"    1X        X{n + 1:5}{x:8.3f}{y:8.3f}{z:8.3f}" for n, (x, y, z) in enumerate(positions)]
    (tmp_path / "conf.gro").write_text("\n".join(["Gas", "1000", *lines, "12 12 12", ""]))
    (tmp_path / "topol.top").write_text(
        "[ defaults ]\n1 1\n[ atomtypes ]\nX 40 0 A 0 0\n[ moleculetype ]\nX 0\n[ atoms ]\n1 X 1 X X 1 0\n"
        "[ system ]\nGas\n[ molecules ]\nX 1000\n"
    )
    settings = """dt=0.002 nsteps=150 nstxout=50 nstvout=50 nstxout-compressed=50 nstenergy=10 nstcalcenergy=10
        comm-mode=none gen-vel=yes gen-temp=30000 gen-seed=1 verlet-buffer-tolerance=-1 nstlist=10 rlist=1.1"""
    (tmp_path / "grompp.mdp").write_text("\n".join(settings.split()) + "\n")
    gmx("grompp", "-maxwarn", 5, cwd=tmp_path)
    return tmp_path


@pytest.fixture
def peers(monkeypatch):
    """Makes the recent GROMACS the oracle, and gives both programs its PLUMED."""
    if not PEERS.exists():
        pytest.skip(f"{PEERS} does not exist")
    monkeypatch.setenv("PATH", f"{PEERS}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("PLUMED_KERNEL", f"{PEERS}/lib/libplumedKernel.so")
    monkeypatch.setenv("LD_PRELOAD", f"{PEERS}/lib/libstdc++.so.6")
    monkeypatch.setattr(harness, "ORACLE", "gmx")
    monkeypatch.setattr(harness, "DOUBLE_ORACLE", False)


@pytest.fixture(scope="session")
def known_options(mixture):
    """The .mdp options of the installed grompp."""
    return option_names(mixture.with_name("mdout.mdp"))


@pytest.fixture(scope="session", params=["cpu", "gpu"])
def backend(request, tmp_path_factory):
    """The flags that choose a back end."""
    if request.param == "gpu":
        result = mdmini("-s", EXAMPLE, "-nb", "gpu", "-nsteps", 0, cwd=tmp_path_factory.mktemp("probe"), check=False)
        if "asks for a GPU, but" in result.stderr:
            pytest.skip(result.stderr.strip())
    return ["-nb", request.param, "-notunepme"]


@pytest.fixture(scope="session")
def written(backend, tmp_path_factory):
    """A folder in which the example has run, with every kind of output."""
    folder = tmp_path_factory.mktemp("villin")
    unpack_example(folder)
    intervals = {
        "nsteps": 40,
        "nstxout": 20,
        "nstvout": 40,
        "nstxout-compressed": 20,
        "nstenergy": 20,
        "nstcalcenergy": 5,
    }
    settings = EXAMPLE.with_suffix(".mdp").read_text().splitlines()
    kept = [line for line in settings if line.split(" ")[0] not in intervals]
    (folder / "grompp.mdp").write_text(
        "\n".join([*kept, *(f"{name} = {value}" for name, value in intervals.items()), ""])
    )
    gmx("grompp", "-c", "villin.gro", "-p", "villin.top", "-o", "out.tpr", "-maxwarn", 2, cwd=folder)
    mdmini("-deffnm", "out", *backend, cwd=folder)
    return folder
