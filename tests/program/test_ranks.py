"""Several ranks against one, which the other tests hold to GROMACS; and how ranks start and fail."""

import ctypes.util
import os
import re
import shutil
from pathlib import Path

import cases
import numpy as np
import pytest
from harness import (
    AS_ROOT,
    EXAMPLE,
    MDMINI,
    MPIRUN,
    await_line,
    gmx,
    grompp,
    mdmini,
    read_energies,
    read_trr,
    rms,
    run,
    shortest,
    start,
)

# Every atom flies by 0.7 nm in 100 steps, so that a quarter of them change domain, while the run stays
# too short for rounding errors to grow. Sums over the velocities are then large, and so are their errors.
FLIGHT = np.array([4.5, -4, 3.5])
COUPLED = cases.SEMI | {"comm-mode": "none", "nsteps": 100, "nstxout": 100, "nstvout": 100, "nstfout": 100}
FLYING = {
    "cmap-sites-and-a-tether": COUPLED | {"define": "-DTETHER"},
    "all-bonds": COUPLED | {"constraints": "all-bonds", "continuation": "no"},
    "shake": COUPLED | cases.COMPARED["shake"],
    "langevin": COUPLED | cases.COLD_SD | {"ref-t": "300 300", "tau-t": "2 2"},
    "lj-pme-order-5": COUPLED
    | cases.COMPARED["lj-pme"]
    | {"pme-order": 5, "fourier-nx": 21, "fourier-ny": 15, "fourier-nz": 25},
    "reaction-field": COUPLED | cases.COMPARED["reaction-field"],
}
RESTING = {
    name: cases.COMPARED[name]
    for name in ("centred-references", "parrinello-rahman-shear", "md-vv", "frozen", "com-groups")
}
LAYOUTS = [
    ["-ntmpi", 2],
    ["-ntmpi", 3, "-npme", 1],
    ["-ntmpi", 4, "-dd", 1, 2, 2],
    ["-ntmpi", 3, "-dlb", "no", "-transport", "staged"],
]


@pytest.fixture(scope="session")
def flying_mixture(mixture):
    before, velocities = mixture.read_text().split("VELOCITY\n")
    lines, after = velocities.split("END\n", 1)
    moved = [
        line[:24] + "".join(f"{value:15.9f}" for value in np.array(line[24:].split(), float) + FLIGHT)
        for line in lines.splitlines()
    ]
    path = mixture.with_name("flying.g96")
    path.write_text("\n".join([before + "VELOCITY", *moved, "END", after]))
    return path


def rank_table(log):
    """Per rank: home atoms, halo atoms, pairs, bytes, compute and wait time."""
    rows = log.read_text().split("Wait s\n")[1].split("\n\n")[0].splitlines()
    return np.array([row.split()[1:] for row in rows], float)


def assert_same_run(folder):
    for own, expected in zip(read_trr(folder / "many.trr"), read_trr(folder / "one.trr"), strict=True):
        np.testing.assert_allclose(own["box"], expected["box"], atol=2e-5)
        assert np.abs(shortest(own["x"] - expected["x"], own["box"])).max() < 2e-4
        if "f" in expected:
            assert rms(own["f"] - expected["f"]) < (2e-3 if own["step"] else 1e-5) * rms(expected["f"])
    own, expected = read_energies(folder / "many.edr"), read_energies(folder / "one.edr")
    assert list(own) == list(expected)
    for name, values in expected.items():
        rough = name.startswith(("Vir-", "Pres", "#Surf"))
        np.testing.assert_allclose(own[name], values, rtol=1e-4, atol=10 if rough else 0.5, err_msg=name)


def run_one_and_many(folder, backend, layout, *arguments):
    mdmini("-s", "topol", "-deffnm", "one", *backend, *arguments, cwd=folder)
    mdmini("-s", "topol", "-deffnm", "many", *backend, *layout, *arguments, cwd=folder)


@pytest.mark.parametrize(("number", "name"), list(enumerate(FLYING)))
def test_atoms_cross_domains_while_the_box_changes(number, name, flying_mixture, backend, tmp_path):
    grompp(tmp_path, flying_mixture, FLYING[name])
    run_one_and_many(tmp_path, backend, LAYOUTS[number % len(LAYOUTS)])
    assert_same_run(tmp_path)
    first, last = read_trr(tmp_path / "many.trr")
    assert rms(shortest(last["x"] - first["x"], last["box"])) > 0.6
    assert abs(last["box"][0, 0] - first["box"][0, 0]) > 0.005
    assert "Migration and halo" in (tmp_path / "many.log").read_text()


@pytest.mark.parametrize(("number", "name"), list(enumerate(RESTING)))
def test_restraints_and_groups_agree_with_one_rank(number, name, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, RESTING[name])
    run_one_and_many(tmp_path, backend, LAYOUTS[(number + 2) % len(LAYOUTS)])
    assert_same_run(tmp_path)


@pytest.mark.parametrize("flags", [["-transport", "auto"], ["-transport", "staged", "-npme", 1]])
def test_processes_give_the_results_of_threads(flags, flying_mixture, backend, tmp_path):
    grompp(tmp_path, flying_mixture, FLYING["all-bonds"])
    mdmini("-s", "topol", "-deffnm", "one", "-ntmpi", 4, *backend, *flags, cwd=tmp_path)
    run(*MPIRUN, "-np", 4, MDMINI, "-s", "topol", "-deffnm", "many", *backend, *flags, cwd=tmp_path, **AS_ROOT)
    assert_same_run(tmp_path)


# GPUs share out only a large mesh. The second slab of this one starts on an odd point, where cuFFT cannot take it.
def test_slabs_of_a_large_mesh_agree_with_one_rank(mixture, backend, tmp_path):
    mesh = {"fourier-nx": 105, "fourier-ny": 105, "fourier-nz": 125}
    grompp(tmp_path, mixture, mesh | {"nsteps": 5, "nstxout": 5, "nstvout": 5, "nstfout": 5})
    run_one_and_many(tmp_path, backend, ["-ntmpi", 3])
    assert_same_run(tmp_path)
    assert "the mesh in 3 slabs" in (tmp_path / "many.log").read_text()


# A restart finds other room for its atoms and messages than the unbroken run has by then.
def test_reprod_does_not_depend_on_the_room_of_the_domains(flying_mixture, backend, tmp_path):
    grompp(tmp_path, flying_mixture, FLYING["cmap-sites-and-a-tether"] | {"nstxout": 20})
    common = ("-s", "topol", "-reprod", *backend, "-ntmpi", 3, "-ntomp", 2)
    mdmini(*common, "-deffnm", "whole", cwd=tmp_path, OMP_WAIT_POLICY="passive")
    for steps in (62, -2):
        mdmini(*common, "-deffnm", "split", "-cpi", "-nsteps", steps, cwd=tmp_path, OMP_WAIT_POLICY="passive")
    for kind in ("trr", "edr"):
        assert (tmp_path / f"whole.{kind}").read_bytes() == (tmp_path / f"split.{kind}").read_bytes()


def test_a_minimisation_agrees_with_one_rank(mixture, backend, tmp_path):
    grompp(
        tmp_path,
        mixture,
        cases.MINIMISATION | cases.RESTRAINED | {"emstep": 0.4, "nsteps": 12, "nstfout": 0, "nstenergy": 1},
    )
    run_one_and_many(tmp_path, backend, ["-ntmpi", 3])
    assert_same_run(tmp_path)
    atoms = [re.search(r"on atom (\d+)", (tmp_path / f"{name}.log").read_text())[1] for name in ("one", "many")]
    assert atoms[0] == atoms[1]


def test_a_rerun_agrees_with_one_rank(flying_mixture, backend, tmp_path):
    grompp(tmp_path, flying_mixture, COUPLED | {"nstxout": 50})
    mdmini("-o", "source.trr", *backend, cwd=tmp_path)
    run_one_and_many(tmp_path, backend, ["-ntmpi", 2], "-rerun", "source.trr")
    assert_same_run(tmp_path)


# The liquid fills a fifth of the box, so even domains are empty, and a tether is longer than any halo.
@pytest.mark.parametrize("balance", ["yes", "no"])
def test_boundaries_move_to_even_out_the_load(balance, mixture, backend, tmp_path):
    lines = mixture.with_name("reference.gro").read_text().splitlines()
    lines[-1] = "12 3 3"
    lines[29] = lines[29][:20] + "   7.000   1.000   1.000"
    (tmp_path / "slab.gro").write_text("\n".join([*lines, ""]))
    shutil.copy(tmp_path / "slab.gro", tmp_path / "reference.gro")
    grompp(tmp_path, tmp_path / "slab.gro", {"define": "-DTETHER", "continuation": "no", "dt": 0.0001, "nstlist": 2})
    run_one_and_many(tmp_path, backend, ["-ntmpi", 4, "-dd", 4, 1, 1, "-dlb", balance])
    assert_same_run(tmp_path)
    atoms = rank_table(tmp_path / "many.log")[:, 0]
    assert atoms.sum() == 1251
    assert (atoms.max() < 1.3 * atoms.mean()) if balance == "yes" else (atoms.min() == 0)


# A gas needs almost no list buffer, yet its molecules fly far in the lifetime of a list.
def test_a_hot_vapour_agrees_with_one_rank(mixture, backend, tmp_path):
    lines = mixture.with_name("reference.gro").read_text().splitlines()
    for first, last, size in ((29, 33, 1), (33, 93, 3), (93, 1253, 4)):
        for start_line in range(first, last, size):
            molecule = np.array([line[20:44].split() for line in lines[start_line : start_line + size]], float)
            for k, (x, y, z) in enumerate(molecule + 7 * molecule[0], start_line):
                lines[k] = f"{lines[k][:20]}{x:8.3f}{y:8.3f}{z:8.3f}"
    lines[-1] = "20 20 20"
    for name in ("vapour.gro", "reference.gro"):
        (tmp_path / name).write_text("\n".join([*lines, ""]))
    hot = {"gen-vel": "yes", "gen-temp": 3000, "gen-seed": 1, "continuation": "no", "fourierspacing": 0.4}
    grompp(tmp_path, tmp_path / "vapour.gro", hot | {"verlet-buffer-tolerance": 0.5, "nsteps": 400, "nstlist": 200})
    run_one_and_many(tmp_path, backend, ["-ntmpi", 2], "-nstlist", 200)
    own, expected = (read_energies(tmp_path / f"{name}.edr")["Coul. recip."] for name in ("many", "one"))
    np.testing.assert_allclose(own[:20], expected[:20], rtol=1e-3)


# The field brings the ions from rest to 48 nm/ps within one lifetime of a list, and so out of their ranks' patches.
def test_ions_that_a_field_speeds_up_lose_no_charge(backend, tmp_path):
    sites = np.indices((5, 5, 5)).reshape(3, -1).T * 4 + np.random.default_rng(1).uniform(1, 3, (125, 3))
    lines = [f"    1X        X{n + 1:5}{x:8.3f}{y:8.3f}{z:8.3f}" for n, (x, y, z) in enumerate(sites)]
    (tmp_path / "conf.gro").write_text("\n".join(["Ions", "125", *lines, "20 20 20", ""]))
    (tmp_path / "topol.top").write_text(
        "[ defaults ]\n1 1\n[ atomtypes ]\nX 40 0 A 0 0\n[ moleculetype ]\nX 0\n[ atoms ]\n1 X 1 X X 1 1\n"
        "[ system ]\nIons\n[ molecules ]\nX 125\n"
    )

    def prepare(lifetime):
        settings = "dt=0.002 nsteps=200 nstxout=200 nstvout=200 nstfout=200 nstenergy=200 nstcalcenergy=200 "
        settings += "comm-mode=none coulombtype=pme fourierspacing=0.25 verlet-buffer-tolerance=-1 rlist=1.1"
        lines = [*settings.split(), f"nstlist={lifetime}", "electric-field-x=50 0 0 0", ""]
        (tmp_path / "grompp.mdp").write_text("\n".join(lines))
        gmx("grompp", "-maxwarn", 5, cwd=tmp_path)

    layout = ["-ntmpi", 4, "-dd", 4, 1, 1]
    prepare(200)
    result = mdmini(*backend, *layout, cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert "has left its rank's part of the mesh. If that is sound, search more often" in result.stderr
    prepare(10)
    run_one_and_many(tmp_path, backend, layout)
    np.testing.assert_allclose(*(read_trr(tmp_path / f"{name}.trr")[1]["f"] for name in ("many", "one")), atol=0.01)
    table = rank_table(tmp_path / "many.log")
    assert table[:, 3].max() < 2 * 80**3 * 4 * 3 / 4  # The whole mesh would take that, to the slabs and back.


def test_mpirun_runs_one_simulation_and_the_log_accounts_for_each_rank(backend, tmp_path):
    mdmini("-s", EXAMPLE, "-deffnm", "one", "-nsteps", 0, *backend, cwd=tmp_path)
    result = run(
        *MPIRUN, "-np", 4, MDMINI, "-s", EXAMPLE, "-deffnm", "many", "-nsteps", 0, *backend, cwd=tmp_path, **AS_ROOT
    )
    assert result.stderr.count("Performance:") == 1
    whole, shares = rank_table(tmp_path / "one.log"), rank_table(tmp_path / "many.log")
    assert shares.shape == (4, 6)
    assert shares[:, 0].sum() == whole[0, 0] == 8505
    assert shares[:, 2].max() < whole[0, 2] / 2.3
    assert shares[:, 3].min() > 0


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-transport", "peer"], "peer memory. Kernels wait"),
        (["-gpuwait", "no"], "peer memory. The host waits"),
        (["-smsplit"], "peer memory. Kernels wait"),
        (["-transport", "staged"], "staged through pinned host memory. The host waits"),
    ],
)
def test_each_gpu_id_starts_a_rank_on_each_transport(flags, words, flying_mixture, backend, tmp_path):
    if "gpu" not in backend:
        pytest.skip("transports are for GPUs")
    grompp(tmp_path, flying_mixture, COUPLED)
    run_one_and_many(tmp_path, backend, ["-gpu_id", "00", *flags])
    assert_same_run(tmp_path)
    log = (tmp_path / "many.log").read_text()
    assert words in log
    assert "1251 atoms are too few for 2 domains on GPUs. The run would be faster on 1;" in log
    assert len(rank_table(tmp_path / "many.log")) == 2


# NCCL lets two processes share a GPU if it takes them for two hosts.
@pytest.mark.parametrize(("transport", "words"), [("peer", "peer memory"), ("nccl", "NCCL")])
def test_kernels_of_processes_wait_for_each_other(transport, words, flying_mixture, backend, tmp_path):
    if "gpu" not in backend or (transport == "nccl" and not ctypes.util.find_library("nccl")):
        pytest.skip("it needs a GPU, and for one case NCCL")
    grompp(tmp_path, flying_mixture, COUPLED)
    mdmini("-s", "topol", "-deffnm", "one", *backend, cwd=tmp_path)
    apart = ["sh", "-c", 'NCCL_HOSTID=host$OMPI_COMM_WORLD_RANK NCCL_SOCKET_IFNAME=lo exec "$@"', "-"]
    flags = ["-s", "topol", "-deffnm", "many", *backend, "-gpu_id", 0, "-transport", transport, "-gpuwait", "yes"]
    result = run(*MPIRUN, "-np", 2, *apart, MDMINI, *flags, cwd=tmp_path, **AS_ROOT)
    assert f"{words}. Kernels wait" in result.stderr
    assert_same_run(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["-ntmpi", 11], "ranks work: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14,"),  # before any rank starts
        (["-ntmpi", 2, "-dd", 2, 2, 1], "makes 4 domains"),
        (["-ntmpi", 3, "-nb", "gpu"], "asks for a GPU"),  # on all ranks
        (["-ntmpi", 3, "-g", "nowhere/md"], "error: Cannot write"),  # on one, while the others wait for it
    ],
)
def test_an_error_ends_all_ranks_with_one_message(arguments, phrase, tmp_path):
    result = mdmini("-s", EXAMPLE, *arguments, cwd=tmp_path, check=False, CUDA_VISIBLE_DEVICES="")
    assert (result.returncode, result.stderr.count("mdmini: error"), list(tmp_path.iterdir())) == (1, 1, [])
    assert phrase in result.stderr


def test_an_error_on_one_process_ends_the_others(tmp_path):
    arguments = ("-s", EXAMPLE, "-nb", "cpu", "-g", "nowhere/md")
    result = run(*MPIRUN, "-np", 3, MDMINI, *arguments, cwd=tmp_path, check=False, **AS_ROOT)
    assert (result.returncode, result.stderr.count("mdmini: error"), list(tmp_path.iterdir())) == (1, 1, [])
    assert "error on rank 0: Cannot write" in result.stderr


def test_ranks_leave_standard_input_to_the_script(tmp_path):
    script = '"$0" -s "$1" -nsteps 0 -nb cpu -ntmpi 2 && cat'
    assert run("sh", "-c", script, MDMINI, EXAMPLE, cwd=tmp_path, stdin="next\n").stdout == "next\n"


@pytest.mark.parametrize("environment", [{}, {"OMP_PLACES": "threads"}, {"OMP_PROC_BIND": "true"}])
def test_ranks_are_threads_of_one_process_on_cpus_of_their_own(environment, tmp_path):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it needs two CPUs")
    with start("-s", EXAMPLE, "-nsteps", -1, "-nb", "cpu", "-ntmpi", 2, cwd=tmp_path, **environment) as process:
        try:
            await_line(process, "without end")
            threads = sorted(int(task.name) for task in Path(f"/proc/{process.pid}/task").iterdir())
            first, second = (os.sched_getaffinity(thread) for thread in threads[:2])
            children = run("pgrep", "-P", process.pid, cwd=tmp_path, check=False).stdout
        finally:
            process.kill()
    assert (first & second, children) == (set(), "")


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_run_without_a_launcher_opens_no_socket(ranks, tmp_path):
    process = start("-s", EXAMPLE, "-nsteps", -1, "-nb", "cpu", "-ntmpi", ranks, cwd=tmp_path)
    await_line(process, "without end")
    files = [os.readlink(entry.path) for entry in os.scandir(f"/proc/{process.pid}/fd") if int(entry.name) > 2]  # noqa: PTH115
    process.kill()
    process.wait()
    assert files
    assert [name for name in files if name.startswith("socket")] == []


def test_two_hosts_work_over_tcp(tmp_path):
    script = EXAMPLE.parents[2] / "scripts/two_hosts.sh"
    if run(script, "--check", cwd=tmp_path, check=False).returncode != 0:
        pytest.skip("network namespaces need root and iproute2")
    arguments = ["-s", EXAMPLE, "-nsteps", 10, "-nb", "cpu"]
    mdmini(*arguments, "-deffnm", "one", cwd=tmp_path)
    result = run(script, MDMINI, *arguments, "-deffnm", "many", cwd=tmp_path)
    assert "Running on 2 nodes" in result.stderr
    assert int(re.search(r"(\d+) bytes crossed", result.stdout)[1]) > 11 * rank_table(tmp_path / "many.log")[0, 3]
    np.testing.assert_allclose(
        *(read_energies(tmp_path / f"{name}.edr")["Potential"] for name in ("one", "many")), atol=1
    )


@pytest.mark.parametrize(
    ("first", "second", "what"),
    [
        (["-s", "topol"], ["-s", "other"], "run input"),
        (["-cpi", "a.cpt"], ["-cpi", "b.cpt"], "checkpoint"),
        (["-cpi", "a.cpt"], ["-cpi", "missing.cpt"], "checkpoint"),
        (["-nsteps", 5], ["-nsteps", 6], "-nsteps"),
    ],
)
def test_ranks_that_were_given_different_things_are_refused(first, second, what, mixture, tmp_path):
    grompp(tmp_path, mixture, {"dt": 0.0005}, "-o", "other")
    grompp(tmp_path, mixture, {})
    for name, steps in (("a", 5), ("b", 6)):
        mdmini("-nb", "cpu", "-cpo", name, "-nsteps", steps, cwd=tmp_path)
    rank = ["-np", 1, MDMINI, "-nb", "cpu", "-noappend", "-g", "out"]
    result = run(*MPIRUN, *rank, *first, ":", *rank, *second, cwd=tmp_path, check=False, **AS_ROOT)
    assert (result.returncode, list(tmp_path.glob("out*"))) == (1, [])
    assert re.search(f"Ranks 0 and 1 differ in (their )?{what}", result.stderr)


def test_copies_that_a_foreign_launcher_starts_are_refused(tmp_path):
    if "Open MPI" not in mdmini("-version", cwd=tmp_path).stdout:
        pytest.skip("the variables are those of MPICH's launcher")
    arguments, launcher = ("-s", EXAMPLE, "-nsteps", 0, "-nb", "cpu"), {"PMI_SIZE": "4", "PMI_RANK": "0"}
    result = mdmini(*arguments, cwd=tmp_path, check=False, **launcher)
    assert (result.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "has started 4 processes, but MPI did not join them" in result.stderr
    mdmini(*arguments, "-ntmpi", 1, cwd=tmp_path, **launcher)


# UCX frees its CUDA resources in MPI_Finalize, and crashes if their context has gone.
def test_the_gpu_context_outlives_mpi(backend, tmp_path):
    if "gpu" not in backend:
        pytest.skip("only for a GPU")
    (tmp_path / "spy.cpp").write_text("""
        #include <cstdio>
        extern "C" int cuDevicePrimaryCtxGetState(int, unsigned*, int*), PMPI_Finalize();
        extern "C" int MPI_Finalize() {
            unsigned flags = 0;
            int active = 0;
            cuDevicePrimaryCtxGetState(0, &flags, &active);
            std::fprintf(stderr, "active at the end: %d\\n", active);
            return PMPI_Finalize();
        }""")
    run("c++", "-shared", "-fPIC", "spy.cpp", "-o", "spy.so", cwd=tmp_path)
    spied = ["env", f"LD_PRELOAD={tmp_path / 'spy.so'} libcuda.so.1", MDMINI]
    result = run(*MPIRUN, "-np", 2, *spied, "-s", EXAMPLE, "-nsteps", 0, "-gpu_id", 0, cwd=tmp_path, **AS_ROOT)
    assert result.stderr.count("active at the end: 1") == 2
