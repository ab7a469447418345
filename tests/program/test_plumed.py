"""-plumed, against gmx mdrun with the same kernel, and against closed forms."""

import numpy as np
import pytest
from cases import BERENDSEN, FLEXIBLE, ISOTROPIC, PULL
from harness import (
    assert_follows_gromacs,
    grompp,
    mdmini,
    names,
    overflows,
    read_energies,
    read_trr,
    rms,
    run_both,
    step_of,
)

pytestmark = pytest.mark.usefixtures("peers")

VARIABLES = """WHOLEMOLECULES ENTITY0=1-15
c: COM ATOMS=1-12
d: DISTANCE ATOMS=c,28
t: TORSION ATOMS=1,4,7,10
p: POSITION ATOM=30
v: VOLUME
"""
RESTRAINT = VARIABLES + "b: RESTRAINT ARG=d,t,v AT=0.3,1,12 KAPPA=900,60,300\n"
METAD = VARIABLES + "b: METAD ARG=d,t SIGMA=0.01,0.02 HEIGHT=4 PACE=2 BIASFACTOR=8\n"
PRINT = "PRINT ARG=d,t,v,b.bias FILE=COLVAR STRIDE=1\n"
COUPLED = BERENDSEN | ISOTROPIC | {"ref-t": "300 300"}


def rows(path):
    return np.loadtxt(path, ndmin=2)


def prepare(folder, mixture, text, settings=COUPLED):
    folder.mkdir(exist_ok=True)
    grompp(folder, mixture, settings)
    (folder / "plumed.dat").write_text(text)


@pytest.mark.parametrize("ranks", [1, 4])
@pytest.mark.parametrize("bias", [RESTRAINT, METAD], ids=["restraint", "metadynamics"])
def test_a_bias_follows_gromacs(bias, ranks, mixture, backend, tmp_path):
    prepare(tmp_path, mixture, bias + PRINT)
    run_both(tmp_path, [*backend, "-ntmpi", ranks], "-plumed", "plumed.dat")
    assert_follows_gromacs(tmp_path)
    own, expected = rows(tmp_path / "bck.0.COLVAR"), rows(tmp_path / "COLVAR")
    assert expected[:, -1].max() > 3
    np.testing.assert_allclose(own, expected, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_list_overflow_doubles_no_hill_and_no_row(ranks, gas, backend):
    (gas / "plumed.dat").write_text(
        "r: GYRATION ATOMS=1-1000 NOPBC\nRESTRAINT ARG=r AT=0 KAPPA=2560000\n"
        "METAD ARG=r SIGMA=0.1 HEIGHT=1 PACE=2\nPRINT ARG=r FILE=COLVAR\n"
    )
    mdmini("-plumed", "-ntmpi", ranks, *backend, cwd=gas)
    assert overflows(gas / "md.log") >= 2
    np.testing.assert_allclose(rows(gas / "COLVAR")[:, 0], 0.002 * np.arange(151))
    np.testing.assert_allclose(rows(gas / "HILLS")[:, 0], 0.004 * np.arange(1, 76))


def test_analysis_between_strides_sees_the_box_and_changes_no_byte(mixture, backend, tmp_path):
    prepare(
        tmp_path,
        mixture,
        "v: VOLUME\nPRINT ARG=v FILE=COLVAR STRIDE=2\n",
        COUPLED | {"nstenergy": 2, "nstcalcenergy": 1},
    )
    for name, flags in (("plain", []), ("watched", ["-plumed"])):
        mdmini("-s", "topol", "-deffnm", name, "-reprod", *flags, *backend, cwd=tmp_path)
    assert (tmp_path / "plain.trr").read_bytes() == (tmp_path / "watched.trr").read_bytes()
    np.testing.assert_allclose(
        rows(tmp_path / "COLVAR")[:, 1], read_energies(tmp_path / "plain.edr")["Volume"], rtol=1e-6
    )


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_bias_linear_in_the_energy_scales_forces_and_virial(ranks, mixture, backend, tmp_path):
    text = "e: ENERGY\nRESTRAINT ARG=e AT=0 SLOPE=-0.25\nPRINT ARG=e FILE=COLVAR\n"
    prepare(tmp_path, mixture, text, PULL | FLEXIBLE | {"dispcorr": "enerpres"})
    for name, flags in (("plain", []), ("biased", ["-plumed"])):
        mdmini("-s", "topol", "-deffnm", name, "-ntmpi", ranks, *flags, *backend, cwd=tmp_path)
    plain, biased = (read_trr(tmp_path / f"{name}.trr")[0]["f"] for name in ("plain", "biased"))
    assert rms(biased - 0.75 * plain) < 1e-5 * rms(plain)
    plain, biased = (read_energies(tmp_path / f"{name}.edr") for name in ("plain", "biased"))
    for term in ("Vir-XX", "Vir-YX", "Vir-XZ"):
        assert biased[term][0] == pytest.approx(0.75 * plain[term][0], abs=0.1)
    np.testing.assert_allclose(rows(tmp_path / "COLVAR")[::10, 1], biased["Potential"], atol=0.01)


def test_a_stop_request_ends_the_run_with_a_checkpoint(mixture, backend, tmp_path):
    prepare(tmp_path, mixture, "t: TIME\nCOMMITTOR ARG=t BASIN_LL1=0.01 BASIN_UL1=9\n", {"nsteps": 5000})
    mdmini("-plumed", "-ntmpi", 2, *backend, cwd=tmp_path)
    assert 10 <= step_of(tmp_path / "state.cpt") <= 20


def test_metadynamics_continues_from_a_checkpoint(mixture, backend, tmp_path):
    for name, parts in (("whole", [[]]), ("parts", [["-nsteps", 12], ["-cpi"]])):
        prepare(tmp_path / name, mixture, METAD + PRINT)
        for flags in parts:
            mdmini("-plumed", "-reprod", *flags, *backend, cwd=tmp_path / name)
    np.testing.assert_allclose(rows(tmp_path / "parts/HILLS"), rows(tmp_path / "whole/HILLS"), rtol=2e-3)


def test_each_member_has_a_kernel_in_its_own_directory(mixture, backend, tmp_path):
    for k in range(3):
        prepare(tmp_path / f"run{k}", mixture, RESTRAINT.replace("0.3,", f"0.{k + 3},") + PRINT)
    mdmini("-plumed", "-multidir", "run0", "run1", "run2", *backend, cwd=tmp_path)
    assert names(tmp_path) == ["run0", "run1", "run2"]
    for k in range(3):
        _, d, t, v, bias = rows(tmp_path / f"run{k}/COLVAR").T
        turn = (t - 1 + np.pi) % (2 * np.pi) - np.pi
        np.testing.assert_allclose(bias, 450 * (d - (k + 3) / 10) ** 2 + 30 * turn**2 + 150 * (v - 12) ** 2, rtol=1e-4)

    (tmp_path / "run1/plumed.dat").write_text("INCLUDE FILE=../more.dat\n")
    (tmp_path / "more.dat").write_text(RESTRAINT.replace("0.3,", "@replicas:{0.3,0.4},"))
    result = mdmini("-plumed", "-multidir", "run0", "run1", *backend, cwd=tmp_path, check=False)
    assert (result.returncode, "more.dat has @replicas:" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("text", "settings", "environment", "phrase"),
    [
        ("d: DISTANCE ATOMS=1,99999\n", {}, {}, "out of range"),
        ("NO_SUCH_ACTION\n", {}, {}, "NO_SUCH_ACTION"),
        ("", {"integrator": "steep"}, {}, "minimiser"),
        ("e: ENERGY\nPRINT ARG=e\n", {"mts": "yes", "mts-level2-factor": 5}, {}, "mts = no"),
        ("", {}, {"PLUMED_KERNEL": ""}, "Set PLUMED_KERNEL"),
        ("", {}, {"PLUMED_KERNEL": "libm.so.6"}, "is not the kernel"),
    ],
)
def test_failures_name_their_cause(text, settings, environment, phrase, mixture, tmp_path):
    prepare(tmp_path, mixture, text, settings)
    result = mdmini("-plumed", "-nb", "cpu", "-ntmpi", 2, cwd=tmp_path, check=False, **environment)
    assert (result.returncode, phrase in result.stderr) == (1, True), result.stderr
