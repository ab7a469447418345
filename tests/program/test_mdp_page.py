"""Keeps docs/mdp-options.md complete and true."""

import re
import struct
from fnmatch import fnmatch

import cases
import pytest
from harness import BASE, ROOT, grompp, mdmini


def rows(heading, column=1):
    """For each table row under the heading, the names in one column."""
    section = (ROOT / "docs/mdp-options.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [
        re.findall(r"`([^`]+)`", line.split("|")[column]) for line in section.splitlines() if line.startswith("| `")
    ]


def listed(heading):
    return {name for row in rows(heading) for name in row}


def test_every_option_is_listed_once(known_options):
    headings = ("Supported", "Without effect", "Refused methods", "Refused modules", "Refused in old files")
    patterns = [name for heading in headings for row in rows(heading) for name in row]
    assert len(known_options) > 150
    assert [option for option in known_options if sum(fnmatch(option, pattern) for pattern in patterns) != 1] == []


def test_every_supported_option_is_tried():
    tried = BASE | cases.MINIMISATION | cases.COMPRESSED_GROUP | cases.OWN_ENSEMBLE | cases.DEFORM
    tables = (cases.COMPARED, cases.PERTURBED, cases.FURTHER, cases.CONFINED, cases.LINE_SEARCHES)
    compared = {name for table in tables for settings in table.values() for name in settings}
    pulled = {"pull", "pull-*"}  # test_pull.py tries those.
    assert listed("Supported") == tried.keys() | pulled | compared - {"edits", "topology"}


VALUES = {
    option: new + old for (option,), new, old in zip(*(rows("Supported values", k) for k in (1, 2, 3)), strict=True)
}


@pytest.mark.parametrize("option", VALUES)
def test_exactly_the_listed_values_are_run(option, mixture, slab, tmp_path):
    def write_input(value):
        settings = cases.BESIDE.get(option, {}) | cases.BESIDE.get(value, {}) | {option: value, "nsteps": 0}
        return grompp(tmp_path, slab if "nwall" in settings else mixture, settings, check=False)

    choices = {"pme-order": ["3", "4", "5", "6", "7", "8"], "pbc": ["xyz", "xy", "no", "screw"]}.get(option)
    if not choices:  # grompp answers a wrong value with all that it knows.
        choices = re.findall(r"'([\w-]+)'", write_input("wrong").stderr.split("use one of:")[1].split("\n\n")[0])
    valid = (value for value in choices if write_input(value).returncode == 0)
    run = {value.lower() for value in valid if mdmini("-nb", "cpu", cwd=tmp_path, check=False).returncode == 0}
    assert run == set(VALUES[option])


def test_every_refused_method_and_value_is_tried():
    assert {row[0] for row in rows("Refused methods")} | listed("Refused values") == cases.REFUSED.keys()


def test_options_without_effect_change_no_byte(mixture, tmp_path):
    assert listed("Without effect") == cases.WITHOUT_EFFECT.keys()
    outputs = []
    for settings in ({}, cases.WITHOUT_EFFECT):
        grompp(tmp_path, mixture, settings)
        mdmini("-nb", "cpu", cwd=tmp_path)
        outputs.append([(tmp_path / name).read_bytes() for name in ("traj.trr", "ener.edr")])
    assert outputs[0] == outputs[1]


def assert_refused(folder, phrases):
    result = mdmini("-s", "topol", "-deffnm", "out", cwd=folder, check=False)
    assert (result.returncode, list(folder.glob("out.*"))) == (1, [])
    reasons = "\n".join(line for line in result.stderr.splitlines() if line.startswith("  - "))
    assert [phrase for phrase in phrases if phrase not in reasons] == []


@pytest.mark.parametrize("phrase", cases.REFUSED)
def test_refusals_name_the_setting(phrase, mixture, tmp_path):
    grompp(tmp_path, mixture, cases.REFUSED[phrase])
    assert_refused(tmp_path, [phrase])


def test_a_deform_that_tilts_the_box_between_walls_is_refused(slab, tmp_path):
    grompp(tmp_path, slab, cases.WALLS | {"deform": "0 0 0 0 0.1 0", "deform-init-flow": "yes"})
    assert_refused(tmp_path, ["deform that tilts the box"])


def test_refusals_come_all_at_once(mixture, tmp_path):
    phrases = ["rotation", "dh-hist-size", "swapcoords", "pme-order = 8", "orire"]
    grompp(tmp_path, mixture, {name: value for phrase in phrases for name, value in cases.REFUSED[phrase].items()})
    assert_refused(tmp_path, phrases)


# One rule refuses them all, so the one that every GROMACS has stands for the others.
def test_an_active_module_is_refused(mixture, tmp_path):
    header = [0] * 256  # of a map with one voxel, in MRC format
    header[0:4], header[7:10], header[16:19] = (1, 1, 1, 2), (1, 1, 1), (1, 2, 3)
    density = bytearray(struct.pack("<256if", *header, 1.0))
    struct.pack_into("<6f", density, 40, 10, 10, 10, 90, 90, 90)
    (tmp_path / "reference.mrc").write_bytes(density)
    grompp(tmp_path, mixture, {"density-guided-simulation-active": "true", "density-guided-simulation-group": "CHN"})
    assert "density-guided-simulation-*" in listed("Refused modules")
    assert_refused(tmp_path, ["density-guided-simulation-active"])
