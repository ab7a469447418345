"""Tabulated bonded terms, and the files of -tableb."""

import numpy as np
import pytest
from harness import assert_follows_gromacs, grompp, mdmini, read_energies, run_both

TERMS = "[ bonds ]\n1 3 8 0 2\n2 9 9 1 0.5\n[ angles ]\n2 5 9 8 0 3\n[ dihedrals ]\n1 4 7 10 8 12 1.5\n"
NAMES = ["table_b0.xvg", "table_b1.xvg", "table_a0.xvg", "table_d12.xvg"]
FLAGS = ["-tableb", *NAMES]


def table(first, last, count, wavelength, forces=1):
    x = np.linspace(first, last, count)
    k = 2 * np.pi / wavelength
    return "".join(f"{a:.6f} {10 * np.sin(k * a):.8e} {-10 * forces * k * np.cos(k * a):.8e}\n" for a in x)


@pytest.fixture
def folder(mixture, tmp_path):
    texts = [table(0, 1, 201, 0.7), table(0, 2, 301, 0.9), table(0, 180, 181, 200), table(-180, 180, 181, 120)]
    for name, text in zip(NAMES, texts, strict=True):
        (tmp_path / name).write_text(text)
    grompp(tmp_path, mixture, {"topology": TERMS})
    return tmp_path


def tabulated_energies(folder):
    result = mdmini(*FLAGS, "-nb", "cpu", "-nsteps", 2, cwd=folder)
    energies = read_energies(folder / "ener.edr")
    return [energies[name][-1] for name in energies if name.startswith("Tab.")], result.stderr


def test_tables_follow_gromacs_on_any_domains(folder, backend):
    run_both(folder, backend, *FLAGS)
    assert_follows_gromacs(folder)
    mdmini("-s", "topol", "-deffnm", "own", "-ntmpi", 4, *FLAGS, *backend, cwd=folder)
    assert_follows_gromacs(folder)


def test_a_table_as_people_save_it_reads_like_a_clean_one(folder):
    expected, _ = tabulated_energies(folder)
    for name in NAMES:
        rows = (folder / name).read_text().replace(" ", "\t +").replace("+-", "-").splitlines()
        rows[3] += "  # a remark"
        text = "\r\n".join(["\ufeff# Länge", '@ title "V"', "", *rows[:9], "  ", *rows[9:], "&", "", ""])
        (folder / name).write_bytes(text.encode())
    assert len(expected) == 4
    assert tabulated_energies(folder)[0] == expected


def test_missing_forces_come_from_a_spline_and_wrong_ones_draw_a_note(folder):
    expected, _ = tabulated_energies(folder)
    (folder / NAMES[0]).write_text(table(0, 1, 201, 0.7, forces=0))
    energies, messages = tabulated_energies(folder)
    np.testing.assert_allclose(energies, expected, atol=1e-4)
    assert "cubic spline" in messages
    (folder / NAMES[2]).write_text(table(0, 180, 181, 200, forces=180 / np.pi))
    assert "per degree" in tabulated_energies(folder)[1]


@pytest.mark.parametrize(
    ("name", "line", "text", "phrase"),
    [
        (NAMES[0], 7, "0.03 1", "table_b0.xvg, line 7"),
        (NAMES[0], 7, "0.03 1 2 3", "table_b0.xvg, line 7"),
        (NAMES[0], 7, "0,03 1,5 2", "table_b0.xvg, line 7"),
        (NAMES[0], 7, "0.03 nan 2", "table_b0.xvg, line 7"),
        (NAMES[0], 90, "", "table_b0.xvg, line 91"),
        (NAMES[1], 1, "", "table_b1.xvg, line 2"),
        (NAMES[3], 181, "", "table_d12.xvg, line 180"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(folder, name, line, text, phrase):
    rows = (folder / name).read_text().splitlines()
    rows[line - 1] = text
    (folder / name).write_text("\n".join(rows))
    result = mdmini(*FLAGS, cwd=folder, check=False)
    assert (result.returncode, phrase in result.stderr, (folder / "md.log").exists()) == (1, True, False)


def test_a_missing_table_is_named(folder):
    result = mdmini(*FLAGS[:-1], cwd=folder, check=False)
    assert (result.returncode, "_d12.xvg" in result.stderr) == (1, True)


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_bond_beyond_its_table_ends_the_run(folder, ranks, backend):
    (folder / NAMES[0]).write_text(table(0, 0.2, 41, 0.7))
    result = mdmini(*FLAGS, "-ntmpi", ranks, *backend, cwd=folder, check=False)
    assert result.returncode == 1
    assert "a tabulated bond of atom 1 (C1 of CHN 1)" in result.stderr
