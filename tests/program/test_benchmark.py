"""The benchmark's plumbing. No speed is asserted."""

import sys

import pytest
from harness import MDMINI, ROOT, grompp, run


def benchmark(*arguments, **options):
    script = ROOT / "scripts/benchmark.py"
    return run(
        sys.executable, script, "--mdmini", MDMINI, "--cpu", "--seconds", 0, "--rounds", 1, *arguments, **options
    )


def test_a_row_has_the_input_both_speeds_and_their_ratio(mixture, tmp_path):
    grompp(tmp_path, mixture, {})
    row = benchmark("topol.tpr", cwd=tmp_path).stdout.splitlines()[2].split()
    assert row[:4] == ["topol.tpr", "1251", "CPU", "300"]
    assert float(row[6]) == pytest.approx(float(row[4]) / float(row[5]), abs=0.011)
    assert len(benchmark("topol.tpr", "--gmx", "none", cwd=tmp_path).stdout.splitlines()[2].split()) == 5
    assert "Cannot read" in benchmark("none.tpr", cwd=tmp_path, check=False).stderr
