#!/usr/bin/env python3
"""Draws temperature, pressure, density and conserved energy from an .edr file, even one that is still being written."""

import argparse
import re
import sys
from pathlib import Path

try:
    import matplotlib.figure
    import numpy as np
    import numpy.typing as npt
    import pyedr
except ImportError as missing:
    sys.exit(f"{missing}. Install what this needs with: pip install pyedr matplotlib")

Energies = dict[str, npt.NDArray[np.float64]]

# For each panel, the first of these terms that the file has. A run without coupling conserves its total energy,
# and a minimisation or a rerun has only a potential one.
PANELS = (("Temperature",), ("Pressure",), ("Density",), ("Conserved En.", "Total Energy", "Potential"))
EDR_START = (-55555).to_bytes(4, "big", signed=True)


def read(path: Path) -> tuple[Energies, dict[str, str]]:
    """The whole frames, and the unit of each term."""
    with path.open("rb") as file:
        if file.read(4) != EDR_START:
            raise ValueError("it is not an energy file, or has no frame yet")
    energies: Energies = pyedr.edr_to_dict(str(path))
    return energies, pyedr.get_unit_dictionary(str(path))


def count_atoms(edr: Path) -> int | None:
    """An energy file does not say, so this asks the log beside it, which may be mdrun's."""
    for log in (edr.with_suffix(".log"), *([edr.with_name("md.log")] if edr.stem == "ener" else [])):
        if log.is_file():
            counts = dict(re.findall(rb"^There are: (?=\d+ (\w+))(\d+)", log.read_bytes(), re.MULTILINE))
            return sum(map(int, counts.values())) or None
    return None


def draw(energies: Energies, units: dict[str, str], title: str, atoms: int | None) -> matplotlib.figure.Figure:
    terms = [found[0] for names in PANELS if (found := [name for name in names if name in energies])]
    if not terms:
        raise ValueError("it has none of the terms to draw")
    figure = matplotlib.figure.Figure(figsize=(8, 0.6 + 2 * len(terms)), layout="constrained")
    figure.suptitle(title)
    panels = figure.subplots(len(terms), sharex=True, squeeze=False)[:, 0]
    time = energies["Time"]
    for panel, term in zip(panels, terms, strict=True):
        values = energies[term]
        panel.plot(time, values, linewidth=0.8, marker="." if len(time) < 50 else "")
        panel.set_ylabel(f"{term}, {units[term]}")
        panel.ticklabel_format(useOffset=False)
        panel.grid(alpha=0.3)
        summary = f"mean {values.mean():.6g}, deviation {values.std():.3g}"
        if term in PANELS[-1][:2] and np.ptp(time) > 0:
            drift = np.polyfit(time, values, 1)[0]
            per_atom = f"{drift / atoms:.3g} per atom" if atoms else "--atoms gives it per atom"
            summary = f"drift {drift:.3g} kJ/mol/ps, {per_atom}"
        panel.set_title(summary, loc="right", fontsize="small")
    panels[-1].set_xlabel("Time, ps (or the step of a minimisation)" if "Temperature" not in terms else "Time, ps")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edr", type=Path, nargs="?", default=Path("ener.edr"))
    parser.add_argument("-o", "--output", type=Path, help="a .png, .svg or .pdf (the input's name, as .png)")
    parser.add_argument("--atoms", type=int, help="their number, for the drift per atom (from the run's log)")
    arguments = parser.parse_args()
    output = arguments.output or arguments.edr.with_suffix(".png")
    try:
        atoms = arguments.atoms or count_atoms(arguments.edr)
        draw(*read(arguments.edr), title=arguments.edr.name, atoms=atoms).savefig(output, dpi=120)
    except (OSError, ValueError, EOFError, RuntimeError) as error:
        sys.exit(f"Cannot draw {arguments.edr}: {str(error) or 'it ends too early'}.")
    print(output)


if __name__ == "__main__":
    main()
