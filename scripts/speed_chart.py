#!/usr/bin/env python3
"""Draws the README's chart, docs/speed.svg, from the first table of docs/performance.md. Needs matplotlib."""

import itertools
from pathlib import Path

import matplotlib
import matplotlib.figure

DOCS = Path(__file__).resolve().parent.parent / "docs"


def first_table(page: Path) -> list[dict[str, str]]:
    lines = itertools.dropwhile(lambda line: not line.startswith("|"), page.read_text().splitlines())
    header, _rule, *rows = (line.strip("| ").split(" | ") for line in itertools.takewhile(bool, lines))
    return [dict(zip(header, row, strict=True)) for row in rows]


def main() -> None:
    rows = first_table(DOCS / "performance.md")
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "mdmini"})
    figure = matplotlib.figure.Figure(figsize=(7, 2.8), layout="constrained")
    panel = figure.subplots()
    bars = panel.barh([f"{row['System']}, {row['Atoms']} atoms" for row in rows], [float(row["Ratio"]) for row in rows])
    panel.bar_label(bars, [f"{row['Ratio']} ({row['mdmini, ns/day']} ns/day)" for row in rows], padding=4)
    panel.axvline(1, color="black", linewidth=1, linestyle="--")
    panel.margins(x=0.55)
    panel.invert_yaxis()
    panel.spines[["top", "right"]].set_visible(False)
    panel.set_xlabel("Speed on one H100, as a multiple of tuned GROMACS 2026.3")
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
