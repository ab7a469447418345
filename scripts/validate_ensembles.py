#!/usr/bin/env python3
"""Checks with the physical_validation package that mdmini, with default flags, samples the right ensemble of water.

It runs three states with v-rescale and three with sd, all with C-rescale. Runs that are already in the folder are kept.
Needs gmx on the PATH, and: pip install physical_validation pyedr
"""

import argparse
import itertools
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import physical_validation as pv
import pyedr

BUILT = Path(__file__).resolve().parent.parent / "build/mdmini"
PER_EDGE, SPACING = 8, 0.312  # nm
WATERS = PER_EDGE**3
# Kelvin and bar. The second and third lie about two standard deviations of enthalpy or volume from the first.
STATES = ((300, 1), (308, 1), (300, 350))
METHODS = {"v-rescale": "integrator=md tcoupl=v-rescale tau-t=0.2", "sd": "integrator=sd tau-t=1"}
SETTINGS = """dt=0.002 nstenergy=100 coulombtype=pme rcoulomb=0.9 rvdw=0.9 dispcorr=enerpres tc-grps=System gen-vel=yes
pcoupl=c-rescale tau-p=1 compressibility=4.5e-5 nsttcouple=10 nstpcouple=10"""
TIP3P = f"""[ defaults ]\n1 2\n[ atomtypes ]\nO 15.9994 0 A 0.315061 0.636386\nH 1.008 0 A 0 0
[ moleculetype ]\nSOL 2\n[ atoms ]\n1 O 1 SOL OW 1 -0.834\n2 H 1 SOL HW1 1 0.417\n3 H 1 SOL HW2 1 0.417
[ settles ]\n1 1 0.09572 0.15139\n[ exclusions ]\n1 2 3\n2 1 3\n3 1 2
[ system ]\nWater\n[ molecules ]\nSOL {WATERS}\n"""
EQUILIBRATION = 50  # ps
LIMIT = 3  # standard errors


def write_lattice(folder: Path) -> None:
    shape = np.array([[0, 0, 0], [0.0757, 0.0586, 0], [-0.0757, 0.0586, 0]])
    generator = np.random.default_rng(1)
    lines = ["Water", str(3 * WATERS)]
    for number, point in enumerate(itertools.product(range(PER_EDGE), repeat=3), 1):
        atoms = SPACING * np.array(point) + shape @ np.linalg.qr(generator.normal(size=(3, 3)))[0]
        for name, (x, y, z) in zip(("OW", "HW1", "HW2"), atoms, strict=True):
            lines.append(f"{number:5}SOL  {name:>5}{len(lines) - 1:5}{x:8.3f}{y:8.3f}{z:8.3f}")
    (folder / "conf.gro").write_text("\n".join([*lines, f"{PER_EDGE * SPACING:.3f} " * 3, ""]))
    (folder / "topol.top").write_text(TIP3P)


def simulate(options: argparse.Namespace, method: str, kelvin: int, bar: int) -> Path:
    """Returns the run's energy file."""
    name, folder = f"{method}-{kelvin}-{bar}", Path(options.folder)
    if not (folder / f"{name}.gro").exists():
        state = f"ref-t={kelvin} gen-temp={kelvin} ref-p={bar} nsteps={round(options.ns * 5e5)}"
        (folder / f"{name}.mdp").write_text("\n".join([*f"{SETTINGS} {METHODS[method]} {state}".split(), ""]))
        grompp = ["gmx", "grompp", "-f", f"{name}.mdp", "-o", f"{name}.tpr"]
        for command in (grompp, [str(options.mdmini.resolve()), "-deffnm", name]):
            result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            if result.returncode != 0:
                sys.exit(f"{command[0]} failed:\n{result.stderr[-2000:]}")
    return folder / f"{name}.edr"


def load(path: Path, kelvin: int, bar: int) -> Any:
    terms = pyedr.edr_to_dict(str(path))
    kept = terms["Time"] >= EQUILIBRATION
    return pv.data.SimulationData(
        units=pv.data.UnitData.units("GROMACS"),
        system=pv.data.SystemData(3 * WATERS, 3 * WATERS, 3, 0),
        ensemble=pv.data.EnsembleData("NPT", natoms=3 * WATERS, pressure=bar, temperature=kelvin),
        observables=pv.data.ObservableData(
            kinetic_energy=terms["Kinetic En."][kept],
            potential_energy=terms["Potential"][kept],
            volume=terms["Volume"][kept],
        ),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="where the runs are kept")
    parser.add_argument("--mdmini", type=Path, default=BUILT)
    parser.add_argument("--ns", type=float, default=1, help="length of each run (default: 1)")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    write_lattice(options.folder)
    runs = {method: [simulate(options, method, *state) for state in STATES] for method in METHODS}

    worst = 0.0
    for method, paths in runs.items():
        base, warmer, denser = (load(path, *state) for path, state in zip(paths, STATES, strict=True))
        mean, width = pv.kinetic_energy.distribution(base, verbosity=0, bootstrap_seed=1)
        deviations = {
            "mean of the kinetic energy": mean,
            "width of the kinetic energy": width,
            "two temperatures": pv.ensemble.check(base, warmer, verbosity=0)[0],
            "two pressures": pv.ensemble.check(base, denser, verbosity=0)[0],
        }
        for check, deviation in deviations.items():
            print(f"{method:10} {check:28} {deviation:5.1f} standard errors")
        worst = max(worst, *deviations.values())
    return 0 if worst < LIMIT else 1


if __name__ == "__main__":
    sys.exit(main())
