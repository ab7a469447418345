#!/usr/bin/env python3
"""Times mdmini on any run inputs, and GROMACS beside it if that is installed.

mdmini gets its default flags. GROMACS gets the fastest of a few sets of flags that keep the input's cut-off and mesh.
The two run in turn, each is timed over the last two thirds of its run, and the medians are shown.
"""

import argparse
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

BUILT = Path(__file__).resolve().parent.parent / "build/mdmini"
OFFLOAD = "-ntmpi 1 -pin on -nb gpu"
GPU_TRIALS = (
    ("", OFFLOAD),
    ("", f"{OFFLOAD} -bonded gpu -nstlist 100"),
    ("", f"{OFFLOAD} -bonded gpu -nstlist 200"),
    ("GMX_CUDA_GRAPH=1", f"{OFFLOAD} -bonded gpu -nstlist 200"),
)


class RunError(Exception):
    pass


@dataclass(frozen=True)
class Result:
    speed: float  # ns/day
    log: str

    def field(self, pattern: str) -> str:
        found = re.search(pattern, self.log, re.MULTILINE)
        if not found:
            raise RunError(f"the log has nothing like {pattern}")
        return found[1]


def time_run(command: list[str], tpr: Path, steps: int) -> Result:
    flags = ["-s", str(tpr.resolve()), "-nsteps", str(steps), "-resetstep", str(steps // 3), "-noconfout"]
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = subprocess.run([*command, *flags], cwd=folder, text=True, capture_output=True, check=False)
        except OSError as error:
            raise RunError(error) from error
        if done.returncode != 0:
            raise RunError(f"{shlex.join(command)} failed:\n{done.stderr[-1500:]}")
        log = Path(folder, "md.log").read_text(errors="replace")
    speed = re.search(r"^Performance:\s+([\d.]+)", log, re.MULTILINE)
    if not speed:
        raise RunError("it is no run of dynamics")
    return Result(float(speed[1]), log)


def fastest_gromacs(gmx: str, on_gpu: bool, tpr: Path, steps: int) -> list[str] | None:
    """Nothing if this GROMACS cannot run the input where mdmini does."""
    trials = GPU_TRIALS if on_gpu else (("", "-nb cpu"), ("", "-nb cpu -ntmpi 1"))
    commands = [["env", *variable.split(), gmx, "mdrun", "-notunepme", *flags.split()] for variable, flags in trials]
    timed = []
    for command in commands:
        try:
            timed.append((time_run(command, tpr, steps).speed, command))
        except RunError:  # not every input or build allows every set
            continue
    return max(timed)[1] if timed else None


def measure(tpr: Path, own: list[str], gmx: str | None, seconds: float, rounds: int) -> float | None:
    """Prints a row, and returns its ratio."""
    trial = time_run(own, tpr, 30)
    days_per_step = float(trial.field(r"^30 steps, (\S+) ps")) / 30 / 1000 / trial.speed
    steps = 300 * max(round(seconds / (days_per_step * 86400) / 300), 1)
    on_gpu = "Loaded on GPU" in trial.log
    peer = fastest_gromacs(gmx, on_gpu, tpr, max(steps // 3, 300)) if gmx else None

    commands = [own, peer] if peer else [own]
    speeds = [[time_run(command, tpr, steps).speed for command in commands] for _ in range(rounds)]
    medians: list[float] = [statistics.median(column) for column in zip(*speeds, strict=True)]
    atoms = trial.field(r"(\d+) atoms\.$")
    row = f"{tpr.name:20} {atoms:>9} {'GPU' if on_gpu else 'CPU':>4} {steps:8} {medians[0]:10.2f}"
    if not peer:
        print(row, " (GROMACS cannot run it there)" if gmx else "", flush=True)
        return None
    flags = " ".join(word for word in peer if word not in {"env", gmx, "mdrun"})
    print(f"{row} {medians[1]:10.2f} {medians[0] / medians[1]:6.2f}  {flags}", flush=True)
    return medians[0] / medians[1]


def locate(program: str) -> str:
    return os.fspath(Path(shutil.which(program) or sys.exit(f"Cannot find {program}.")).absolute())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tpr", type=Path, nargs="+")
    parser.add_argument("--mdmini", default=str(BUILT) if BUILT.exists() else "mdmini", help="the program to time")
    parser.add_argument("--gmx", default=shutil.which("gmx"), help="GROMACS, or none (the one on the PATH)")
    parser.add_argument("--cpu", action="store_true", help="both on all allowed cores, and no GPU")
    parser.add_argument("--seconds", type=float, default=3, help="about how long a run of mdmini takes (3)")
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 100), metavar="N", help="runs of each (3)")
    arguments = parser.parse_args()
    own = [locate(arguments.mdmini), *(["-nb", "cpu"] if arguments.cpu else [])]
    gmx = None if arguments.gmx in {None, "none"} else locate(arguments.gmx)

    peer_columns = f" {'GROMACS':>10} {'Ratio':>6}  Its flags" if gmx else ""
    print(f"Speeds in ns/day\n{'Input':20} {'Atoms':>9} {'On':>4} {'Steps':>8} {'mdmini':>10}{peer_columns}")
    ratios = []
    for tpr in arguments.tpr:
        try:
            ratios.append(measure(tpr, own, gmx, arguments.seconds, arguments.rounds))
        except RunError as error:
            sys.exit(f"Cannot time {tpr}: {error}")
    if len(known := [ratio for ratio in ratios if ratio]) > 1:
        print(f"Geometric mean of the ratios: {statistics.geometric_mean(known):.2f}")


if __name__ == "__main__":
    main()
