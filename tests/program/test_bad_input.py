"""Systems that blow up, and files that are not what they should be."""

import random
import re
import struct

import numpy as np
import pytest
from cases import BERENDSEN, ISOTROPIC
from harness import EXAMPLE, MDMINI, gmx, grompp, mdmini, oracle, read_energies, run

FIRST_W4 = 91  # counted from 0; each has four atoms


def edit_structure(mixture, folder, change):
    """A copy of the mixture, after `change(x, box)` has changed those in place."""
    lines = mixture.read_text().splitlines()
    first, box_line = lines.index("POSITION") + 1, lines.index("BOX") + 1
    rows = range(first, lines.index("END", first))
    x = np.array([lines[row][24:].split() for row in rows], float)
    box = np.array(lines[box_line].split(), float)
    change(x, box)
    for row, position in zip(rows, x, strict=True):
        lines[row] = lines[row][:24] + "".join(f"{value:15.9f}" for value in position)
    lines[box_line] = "".join(f"{value:15.9f}" for value in box)
    (folder / "reference.gro").write_bytes(mixture.with_name("reference.gro").read_bytes())
    (folder / "edited.g96").write_text("\n".join([*lines, ""]))
    return folder / "edited.g96"


def overlap(distance):
    def change(x, _box):
        x[FIRST_W4 : FIRST_W4 + 4] += x[FIRST_W4 + 40] - x[FIRST_W4] + [distance, 0, 0]

    return change


UNSTABLE = {
    "coincident": (
        {},
        overlap(0),
        r"By step 0 .* of W4 \d+\) no longer.*\n.*overlapping atoms.*atom (92|132) .* 0\.000 nm",
    ),
    "overlapping": (
        {},
        overlap(0.06),
        r"By step 0 .* of W4 \d+\) moved.*\n.*overlapping atoms.*atom (92|132) .* 0\.060 nm",
    ),
    "long-step": (
        {"dt": 0.02},
        None,
        r"By step \d+ .*atom \d+ \(\w+ of \w+ \d+\).*\n.*too large a time step, dt = 0.02",
    ),
    "collapse": (BERENDSEN | ISOTROPIC | {"ref-p": 1e7, "tau-p": 0.5}, None, r"By step \d+ .*\n.*a collapsing box"),
}


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("case", UNSTABLE)
def test_an_unstable_system_ends_with_step_atom_cause_and_coordinates(case, ranks, mixture, backend, tmp_path):
    settings, change, pattern = UNSTABLE[case]
    grompp(tmp_path, edit_structure(mixture, tmp_path, change) if change else mixture, settings | {"nsteps": 500})
    result = mdmini("-cpt", 0, "-ntmpi", ranks, *backend, cwd=tmp_path, check=False)
    assert (result.returncode, result.stderr.count("mdmini: error")) == (1, 1)
    for text in (result.stderr, (tmp_path / "md.log").read_text()):
        assert re.search(pattern, text), text
    failed, good = (
        int(re.search(rf"{words} step (\d+)", result.stderr)[1]) for words in ("error: By", "coordinates, of")
    )
    assert failed - 5 <= good <= failed
    lines = (tmp_path / "md_last_good.gro").read_text().splitlines()[2:-1]
    assert np.abs(np.array([[line[k : k + 8] for k in (20, 28, 36)] for line in lines], float)).max() < 10
    if (tmp_path / "state.cpt").exists():
        assert not re.search(r"\b(nan|inf)\b", gmx("dump", "-cp", "state.cpt", cwd=tmp_path).stdout)


def test_a_clash_still_has_an_energy(mixture, backend, tmp_path):
    grompp(tmp_path, edit_structure(mixture, tmp_path, overlap(0.1)), {"nsteps": 0})
    mdmini(*backend, cwd=tmp_path)
    assert read_energies(tmp_path / "ener.edr")["LJ (SR)"][0] > 1e6


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_clump_in_a_vacuum_just_runs(ranks, mixture, backend, tmp_path):
    (tmp_path / "reference.gro").write_bytes(mixture.with_name("reference.gro").read_bytes())
    gmx("editconf", "-f", "reference.gro", "-box", 12, 9, 7, "-bt", "triclinic", "-o", "clump.g96", cwd=tmp_path)
    grompp(tmp_path, tmp_path / "clump.g96", {"fourierspacing": 0.2})
    mdmini("-ntmpi", ranks, *backend, cwd=tmp_path)
    oracle("-e", "expected", cwd=tmp_path)
    own, expected = (read_energies(tmp_path / f"{name}.edr") for name in ("ener", "expected"))
    for name in ("LJ (SR)", "Potential", "Kinetic En."):
        np.testing.assert_allclose(own[name], expected[name], rtol=0, atol=1, err_msg=name)


@pytest.fixture(scope="module")
def good_files(mixture, tmp_path_factory):
    folder = tmp_path_factory.mktemp("good")
    grompp(folder, mixture, BERENDSEN | {"nsteps": 2, "nstxout-compressed": 1, "nstxout": 1})
    mdmini("-s", "topol", "-deffnm", "good", "-nb", "cpu", cwd=folder)
    return folder


def with_file(kind, contents, good_files, folder):
    """Runs on a file of these contents, under a memory cap of 1 GB."""
    (folder / f"bad é.{kind}").write_bytes(contents)
    flags = {"tpr": ["-s"], "cpt": ["-noappend", "-cpi"]}.get(kind, ["-rerun"])
    if kind != "tpr":
        flags = ["-s", good_files / "topol", *flags]
    limits = ["timeout", 20, "prlimit", f"--as={2**30}"]
    return run(*limits, MDMINI, "-nb", "cpu", "-nsteps", 1, *flags, f"bad é.{kind}", cwd=folder, check=False)


def contents_of(kind, good_files):
    return (good_files / ("topol.tpr" if kind == "tpr" else f"good.{kind}")).read_bytes()


@pytest.mark.parametrize("kind", ["tpr", "cpt", "xtc", "trr", "gro"])
def test_empty_truncated_and_foreign_files_are_named(kind, good_files, tmp_path):
    whole = contents_of(kind, good_files)
    foreign = contents_of("cpt" if kind == "tpr" else "tpr", good_files)
    for contents, cause in (
        (b"", "is empty"),
        (whole[:-700], "truncated|complete"),
        (foreign, "is not|does not start"),
    ):
        result = with_file(kind, contents, good_files, tmp_path)
        assert result.returncode == 1
        assert re.search(rf"error: bad é\.{kind} .*({cause})", result.stderr), result.stderr


def test_newer_and_corrupt_checkpoints_are_named(good_files, tmp_path):
    own = contents_of("cpt", good_files)
    gmx("mdrun", "-nt", 1, "-nb", "cpu", "-s", good_files / "topol", cwd=tmp_path)
    theirs = (tmp_path / "state.cpt").read_bytes()
    at = 4
    for _ in range(6):  # texts before the version
        at += 4 + (struct.unpack_from(">i", theirs, at)[0] + 3) // 4 * 4
    for contents, cause in (
        (theirs[:at] + struct.pack(">i", 24) + theirs[at + 4 :], "has checkpoint version 24"),
        (own.replace(b"checkpoint 1", b"checkpoint 3"), "a newer mdmini"),
        (own[:5000] + bytes([own[5000] ^ 1]) + own[5001:], "its checksum is wrong"),
    ):
        assert cause in with_file("cpt", contents, good_files, tmp_path).stderr


def test_a_damaged_run_input_ends_with_a_message_or_runs(good_files, tmp_path):
    """The fuzzers stop at the tables. This goes on to the steps, with the settings at the end of the file."""
    whole, dice = contents_of("tpr", good_files), random.Random(3)
    outcomes = set()
    for _ in range(60):
        at = len(whole) - dice.randrange(4, 1500)
        word = dice.choice(
            [b"\x7f\xff\xff\xff", b"\xff\xff\xff\xff", b"\x7e\x00\x00\x00", b"\x00\x00\x03\x00", bytes(4)]
        )
        result = with_file("tpr", whole[:at] + word + whole[at + 4 :], good_files, tmp_path)
        assert (result.returncode, "mdmini: error" in result.stderr) in {(0, False), (1, True)}, (
            at,
            word,
            result.stderr,
        )
        outcomes.add(result.returncode)
    assert outcomes == {0, 1}


def test_a_gro_reads_the_same_in_any_dress(good_files, tmp_path):
    plain = contents_of("gro", good_files).decode()
    lines = plain.splitlines()
    wide = [line[:20] + "".join(f"{float(line[k : k + 8]):11.6f}" for k in (20, 28, 36)) for line in lines[2:-1]]
    potentials = set()
    for text in (plain, plain.replace("\n", "\r\n"), plain.rstrip(), "\r\n".join([*lines[:2], *wide, lines[-1]])):
        assert with_file("gro", text.encode(), good_files, tmp_path).returncode == 0
        potentials.add(read_energies(tmp_path / "ener.edr")["Potential"][0])
    assert len(potentials) == 1


@pytest.mark.parametrize("kind", ["pdb", "g96"])
def test_other_structures_read_the_same_in_any_dress(kind, good_files, tmp_path):
    gmx("editconf", "-f", good_files / "good.gro", "-o", f"plain.{kind}", cwd=tmp_path)
    plain = (tmp_path / f"plain.{kind}").read_text()
    bare = "".join(line for line in plain.splitlines(True) if not line.startswith(("REMARK", "MODEL", "ENDMDL")))
    potentials = set()
    for text in (plain, plain.replace("\n", "\r\n"), plain.rstrip(), "\ufeff" + bare + "\n\n"):
        assert with_file(kind, text.encode(), good_files, tmp_path).returncode == 0
        potentials.add(read_energies(tmp_path / "ener.edr")["Potential"][0])
    assert len(potentials) == 1
    shifted = re.sub(r"(?m)^(?=.*HW)(.{33})", r"\1    ", plain, count=1)
    assert f"is not a valid .{kind} file" in with_file(kind, shifted.encode(), good_files, tmp_path).stderr


def tear_chain(x, _box):
    x[6] += [0.7, 0, 0]


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("integrator", ["steep", "md", "sd", "md-vv"])
def test_constraints_that_cannot_be_met_are_named(integrator, ranks, mixture, backend, tmp_path):
    settings = {"integrator": integrator, "constraints": "all-bonds", "continuation": "no", "nsteps": 0}
    settings |= {"rcoulomb": 1, "rvdw": 1, "rlist": 1}  # grompp wants the torn bond within the cut-off
    grompp(
        tmp_path,
        edit_structure(mixture, tmp_path, tear_chain),
        BERENDSEN | settings | {"tcoupl": "no", "lincs-iter": 1},
    )
    result = mdmini("-ntmpi", ranks, *backend, cwd=tmp_path)
    for text in (result.stderr, (tmp_path / "md.log").read_text()):
        assert re.search(r"Warning: .. step 0, constraints could not be met.*atom [5-8] \(C. of CHN 1\) and atom", text)


def straighten_water(x, _box):
    """Corrections along the bonds cannot bend a straight molecule."""
    x[FIRST_W4 + 1 : FIRST_W4 + 3] = x[FIRST_W4] + [[0.1, 0, 0], [-0.1, 0, 0]]


def test_gmx_maxconstrwarn_sets_how_many_failures_end_a_run(mixture, backend, tmp_path):
    grompp(tmp_path, edit_structure(mixture, tmp_path, straighten_water), {"nsteps": 0})
    mdmini(*backend, cwd=tmp_path, GMX_MAXCONSTRWARN="-1")
    assert "failed more than 0 times" in mdmini(*backend, cwd=tmp_path, check=False, GMX_MAXCONSTRWARN="0").stderr


@pytest.mark.parametrize("settings", [{}, {"integrator": "steep", "nsteps": 3}], ids=["md", "steep"])
def test_a_pair_beyond_mdruns_table_draws_one_note(settings, mixture, backend, tmp_path):
    for extension, notes in ((1, 0), (0.1, 1)):  # The chain's ends are 1.2 nm apart.
        far = {"topology": "[ pairs ]\n1 12 1", "table-extension": extension}
        grompp(tmp_path, mixture, settings | far)
        result = mdmini(*backend, cwd=tmp_path)
        assert len(re.findall(r"pair of atom 1 .* and atom 12 .* gmx mdrun would skip", result.stderr)) == notes


def test_too_little_memory_is_an_error_wherever_it_strikes(tmp_path):
    """Lowers the limit until the libraries no longer load. Threads get small stacks and share one heap."""
    outcomes, limit = set(), 2**30
    environment = {"OMP_STACKSIZE": "256K", "MALLOC_ARENA_MAX": "1"}
    command = [MDMINI, "-s", EXAMPLE, "-nb", "cpu", "-ntomp", 16, "-nsteps", 0, "-noconfout"]

    def attempt(limit):
        return run("prlimit", f"--as={limit}", *command, cwd=tmp_path, check=False, **environment)

    for step in (2**k for k in range(29, 17, -1)):
        limit -= step if attempt(limit - step).returncode == 0 else 0
    for less in range(1, 25):
        result = attempt(limit - less * 2**18)
        if "fftw" not in result.stderr:  # which aborts by itself
            outcomes.add((result.returncode, "Out of memory" in result.stderr))
    assert (1, True) in outcomes
    assert {status for status, _ in outcomes} <= {0, 1}
