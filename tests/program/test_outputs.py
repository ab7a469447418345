"""Other programs read what mdmini writes, and find in it what mdrun would have put there."""

import re

import cases
import numpy as np
import pytest
from harness import gmx, grompp, mdmini, oracle, read_energies, read_trr, shortest


def test_gmx_check_reads_every_file(written):
    for flag, name in (("-f", "out.xtc"), ("-f", "out.trr")):
        assert re.search(r"Coords\s+3\s+0.04", gmx("check", flag, name, cwd=written).stderr)
    assert "Found 3 frames with a timestep of 0.04 ps" in gmx("check", "-e", "out.edr", cwd=written).stderr
    assert "8505 atoms in file" in gmx("check", "-c", "out.gro", cwd=written).stderr


def test_gmx_energy_averages_every_sample_as_the_log_does(written):
    report = gmx("energy", "-f", "out.edr", cwd=written, stdin="Temperature\n").stdout
    assert "over 9 points" in report
    log = (written / "out.log").read_text().split("A V E R A G E S")[1].splitlines()
    row = next(n for n, line in enumerate(log) if "Temperature" in line)
    logged = float(log[row + 1].split()[log[row].index("Temperature") // 15])
    assert float(re.search(r"^Temperature\s+(\S+)", report, re.MULTILINE)[1]) == pytest.approx(logged, abs=2e-3)


def test_the_xtc_has_the_bytes_that_gromacs_makes_of_the_trr(written):
    gmx("trjconv", "-f", "out.trr", "-o", "converted.xtc", cwd=written)
    assert (written / "out.xtc").read_bytes() == (written / "converted.xtc").read_bytes()


def test_the_gro_is_the_last_frame_as_gmx_trjconv_makes_it_whole(written):
    for mode in ("whole", "mol"):
        gmx(
            "trjconv",
            "-f",
            "out.trr",
            "-s",
            "out.tpr",
            "-pbc",
            mode,
            "-b",
            0.07,
            "-o",
            f"{mode}.gro",
            cwd=written,
            stdin="0\n",
        )
    own, whole = ((written / f"{name}.gro").read_text().splitlines() for name in ("out", "whole"))
    assert [line[:20] + line[44:] for line in own[1:-1]] == [line[:20] + line[44:] for line in whole[1:-1]]
    assert own[-1].split() == whole[-1].split()
    positions = [[[float(line[at : at + 8]) for at in (20, 28, 36)] for line in lines[2:-1]] for lines in (own, whole)]
    np.testing.assert_allclose(*positions, atol=0.0011)


def test_mdanalysis_finds_the_trr_coordinates_in_the_xtc_and_gro(written):
    import MDAnalysis  # slow to load, and only needed here

    def positions(name):
        universe = MDAnalysis.Universe(str(written / "out.tpr"), str(written / name))
        return [frame.positions / 10 for frame in universe.trajectory]

    exact = read_trr(written / "out.trr")
    np.testing.assert_allclose(positions("out.trr"), [frame["x"] for frame in exact], atol=1e-6)
    np.testing.assert_allclose(positions("out.xtc"), [frame["x"] for frame in exact], atol=0.000501)
    assert np.abs(shortest(positions("out.gro")[0] - exact[-1]["x"], exact[-1]["box"])).max() < 0.00051
    assert "Potential" in MDAnalysis.auxiliary.EDR.EDRReader(str(written / "out.edr")).terms


def test_frames_fall_on_mdruns_steps(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, cases.COMPRESSED_GROUP | {"nsteps": 23, "nstxout": 6, "nstvout": 4, "nstfout": 0})
    mdmini("-s", "topol", "-deffnm", "own", *backend, cwd=tmp_path)
    oracle("-s", "topol", "-deffnm", "gmx", cwd=tmp_path)

    def contents(name):
        dump = gmx("dump", "-f", f"{name}.xtc", cwd=tmp_path).stdout
        return (
            [(frame["step"], list(frame)) for frame in read_trr(tmp_path / f"{name}.trr")],
            re.findall(r"natoms=\s*(\d+)\s+step=\s*(\d+).*prec=\s*(\d+)", dump),
            list(read_energies(tmp_path / f"{name}.edr")["Time"]),
            [line[:20] for line in (tmp_path / f"{name}.gro").read_text().splitlines()[:-1]],
        )

    assert contents("own") == contents("gmx")
    assert contents("own")[1] == [("27", step, "10000") for step in ("0", "10", "20")]


def test_a_pdb_has_mdruns_names_and_elements(mixture, tmp_path):
    grompp(tmp_path, mixture, {"nsteps": 0})
    mdmini("-nb", "cpu", "-c", "own.PDB", cwd=tmp_path)
    oracle("-c", "gmx.pdb", cwd=tmp_path)
    own, expected = (
        [line[:21] + line[54:] for line in (tmp_path / name).read_text().splitlines() if line.startswith("ATOM")]
        for name in ("own.PDB", "gmx.pdb")
    )
    assert own == expected
    assert (own[27][12:16], own[27][-2:]) == ("NA  ", "Na")
