"""mdmini away from its source tree."""

import json
import re
import shutil
import tarfile
from pathlib import Path

import pytest
from harness import MDMINI, names, read_energies, run

BUILD = Path(MDMINI).parent


@pytest.fixture(scope="module", params=["install", "package"])
def prefix(request, tmp_path_factory):
    if not (BUILD / "CPackConfig.cmake").exists() or not shutil.which("cpack"):
        pytest.skip("needs the build folder, and CMake")
    folder = tmp_path_factory.mktemp("with space")
    if request.param == "install":
        run("cmake", "--install", BUILD, "--prefix", folder, cwd=folder)
        return folder
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "TGZ", "-B", folder, cwd=folder)
    (archive,) = folder.glob("*.tar.gz")
    with tarfile.open(archive) as package:
        top = package.getnames()[0].split("/")[0]
    run("tar", "xf", archive, cwd=folder)
    return folder / top


def test_the_installed_program_runs_the_installed_example(prefix, tmp_path):
    run(prefix / "bin/mdmini", "-s", prefix / "share/mdmini/villin.tpr", "-nsteps", 2, cwd=tmp_path)
    assert read_energies(tmp_path / "ener.edr")["Potential"][0] == pytest.approx(-116970, abs=15)  # as in GROMACS
    assert names(prefix / "bin") == ["mdmini", "mdmini-plot"]


def test_bash_completes_flags_choices_and_files(prefix, tmp_path):
    for name in ("a b.tpr", "a.cpt", "a.log"):
        (tmp_path / name).touch()
    script = 'source "$1"; _mdmini "$2" "$4" "$3"; printf "%s\n" "${COMPREPLY[@]}"'
    files = (prefix / "share/bash-completion/completions/mdmini", prefix / "bin/mdmini")
    for previous, current, expected in (
        ("mdmini", "-reset", ["-resetstep", "-resethway"]),
        ("-v", "-noa", ["-noappend"]),
        ("-nb", "", ["auto", "cpu", "gpu"]),
        ("-s", "a", ["a b.tpr"]),
        ("-deffnm", "", ["a b"]),
    ):
        assert (
            run("bash", "-c", script, "bash", *files, previous, current, cwd=tmp_path).stdout.splitlines() == expected
        )


def test_the_default_build_would_stay_under_35_mb():
    """Scales this build's device code to the four targets of the default one with the same toolkit."""
    cuda = json.loads(run(MDMINI, "-hwinfo", "-json", "-nb", "cpu", cwd="/").stdout)["build"]["cuda"]
    if not cuda or not cuda["sass"] or cuda["debug"] or cuda["relocatable"] or not shutil.which("size"):
        pytest.skip("needs binutils, and an ordinary build with SASS")
    device = int(re.search(r"\.nv_fatbin\s+(\d+)", run("size", "-A", cuda["file"], cwd="/").stdout)[1])
    per_target = device / len(cuda["sass"] + cuda["ptx"])
    assert Path(cuda["file"]).stat().st_size - device + 4 * per_target < 35e6
