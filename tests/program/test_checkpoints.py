"""Stopping and continuing runs, by mdmini and by GROMACS."""

import math
import random
import re
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from cases import BERENDSEN, ISOTROPIC, NPT, PISTON, SEMI, SHEAR, V_RESCALE
from harness import (
    MDMINI,
    assert_same_bytes,
    assert_same_energies,
    await_line,
    gmx,
    grompp,
    kill_after_checkpoint,
    mdmini,
    names,
    read_energies,
    read_trr,
    run,
    start,
    step_of,
)


def assert_every_frame_once(folder, name, last):
    assert [frame["step"] for frame in read_trr(folder / f"{name}.trr")] == list(range(0, last + 1, 20))
    np.testing.assert_allclose(read_energies(folder / f"{name}.edr")["Time"], 0.001 * np.arange(0, last + 1, 10))


def gromacs(*arguments, cwd):
    return gmx("mdrun", "-ntmpi", 1, "-nb", "cpu", "-notunepme", "-pin", "off", *arguments, cwd=cwd)


@pytest.mark.parametrize(
    "settings",
    [BERENDSEN | ISOTROPIC, PISTON, BERENDSEN | {"integrator": "md-vv"}],
    ids=["berendsen", "nose-hoover-parrinello-rahman", "md-vv"],
)
def test_mdmini_appends_to_a_run_of_gromacs(settings, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, settings | {"nsteps": 30})
    gromacs("-s", "topol", "-deffnm", "whole", cwd=tmp_path)
    gromacs("-s", "topol", "-deffnm", "split", "-nsteps", 16, cwd=tmp_path)
    mdmini("-s", "topol", "-deffnm", "split", "-cpi", *backend, cwd=tmp_path)
    own, expected = (read_energies(tmp_path / f"{name}.edr") for name in ("split", "whole"))
    for name in ("Time", "Potential", "Kinetic En.", "Conserved En."):
        np.testing.assert_allclose(own[name], expected[name], rtol=0, atol=1e-9 if name == "Time" else 1, err_msg=name)
    means = [gmx("energy", "-f", name, cwd=tmp_path, stdin="Temperature\n") for name in ("split", "whole")]
    assert len({re.search(r"over (\d+) points", mean.stdout)[1] for mean in means}) == 1


@pytest.mark.parametrize("settings", [BERENDSEN | SHEAR, PISTON], ids=["berendsen", "nose-hoover-parrinello-rahman"])
def test_gromacs_appends_to_a_run_of_mdmini(settings, mixture, tmp_path):
    grompp(tmp_path, mixture, settings | {"nsteps": 30})
    mdmini("-s", "topol", "-deffnm", "whole", "-nb", "cpu", "-notunepme", cwd=tmp_path)
    mdmini("-s", "topol", "-deffnm", "split", "-nsteps", 15, "-nb", "cpu", "-notunepme", cwd=tmp_path)
    gromacs("-s", "topol", "-deffnm", "split", "-cpi", cwd=tmp_path)
    own, expected = (read_energies(tmp_path / f"{name}.edr") for name in ("split", "whole"))
    for name in ("Potential", "Kinetic En.", "Conserved En."):
        np.testing.assert_allclose(own[name], expected[name], rtol=0, atol=1, err_msg=name)


@pytest.mark.parametrize("integrator", ["md", "md-vv"])
def test_grompp_gets_the_last_frame(integrator, mixture, tmp_path):
    settings = V_RESCALE | {"integrator": integrator, "nsteps": 22, "nstxout": 11, "nstvout": 11}
    grompp(tmp_path, mixture, settings)
    mdmini("-nb", "cpu", "-reprod", cwd=tmp_path)
    last = read_trr(tmp_path / "traj.trr")[-1]
    grompp(tmp_path, mixture, settings, "-t", "state.cpt")
    gmx("trjconv", "-f", "state.cpt", "-o", "state.trr", cwd=tmp_path)
    for kind in ("box", "x", "v"):
        np.testing.assert_array_equal(read_trr(tmp_path / "state.trr")[0][kind], last[kind])
    gromacs("-nsteps", 0, "-o", "next", cwd=tmp_path)
    np.testing.assert_array_equal(
        read_trr(tmp_path / "next.trr")[0]["v"][:15], last["v"][:15]
    )  # the atoms before the sites


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        (NPT, ["-ntomp", 3]),
        (PISTON | {"constraints": "all-bonds", "vdw-type": "pme"}, []),
        (V_RESCALE | {"integrator": "md-vv"}, []),
        (NPT | {"integrator": "sd"}, ["-ntmpi", 2]),
    ],
    ids=["npt", "piston", "md-vv", "sd-on-two-ranks"],
)
def test_reprod_repeats_to_the_byte_wherever_a_run_is_split(settings, flags, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, {"nstxout-compressed": 10} | settings | {"nsteps": 60})
    common = ("-s", "topol", "-reprod", *backend, *flags)
    mdmini("-deffnm", "whole", *common, cwd=tmp_path)
    for steps in (3, 22, 6, -2):  # before the second search, on one, after a coupling step, and to the end
        mdmini("-deffnm", "split", "-cpi", "-nsteps", steps, *common, cwd=tmp_path)
    assert_same_bytes(tmp_path, "whole", "split")


def test_a_run_resumes_on_other_ranks_and_another_back_end(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, PISTON | {"nsteps": 30})
    on_cpu = ["-nb", "cpu", "-notunepme"]
    mdmini("-s", "topol", "-deffnm", "whole", *on_cpu, cwd=tmp_path)
    for steps, flags in ((7, backend), (9, [*on_cpu, "-ntmpi", 3]), (-2, [*backend, "-ntmpi", 2])):
        mdmini("-s", "topol", "-deffnm", "split", "-cpi", "-nsteps", steps, *flags, cwd=tmp_path)
    assert_same_energies(*(read_energies(tmp_path / f"{name}.edr") for name in ("split", "whole")))


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("reprod", [["-reprod"], []], ids=["reprod", "plain"])
def test_kills_at_random_moments_lose_and_repeat_nothing(ranks, reprod, mixture, backend, tmp_path):
    kills = 50 if "cpu" in backend and ranks == 1 and reprod else 5
    steps = 3000 if kills == 50 or "gpu" in backend else 800
    grompp(tmp_path, mixture, NPT | {"nsteps": steps})
    common = ("-s", "topol", *reprod, *backend)
    command = (*common, "-deffnm", "killed", "-cpi", "-cpt", 0)
    began = time.monotonic()
    with start(*common, "-ntmpi", ranks, "-deffnm", "whole", "-cpt", 0, cwd=tmp_path) as process:
        await_line(process, " steps, ")
        start_up = time.monotonic() - began
        await_line(process, "Performance")
        process.communicate()

    dice = random.Random(6)
    for kill in range(kills):
        count = 1 + kill % 4 if ranks > 1 and not reprod else ranks
        delay, patience = (0, dice.uniform(0, start_up)) if kill % 5 == 4 else (dice.uniform(0, 0.02), math.inf)
        arguments = (*command, "-ntmpi", count)
        kill_after_checkpoint(tmp_path / "killed.cpt", delay, *arguments, cwd=tmp_path, patience=patience)
    assert 0 < step_of(tmp_path / "killed.cpt") < steps
    mdmini(*command, "-ntmpi", ranks, cwd=tmp_path)
    assert_every_frame_once(tmp_path, "killed", steps)
    if reprod:
        assert_same_bytes(tmp_path, "whole", "killed")


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_signal_stops_a_run_that_no_second_process_may_join(ranks, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, NPT | {"nsteps": -1})
    command = ("-cpi", "-cpt", 0.001, *backend)
    with start(*command, "-ntmpi", ranks, cwd=tmp_path) as process:
        try:
            await_line(process, "without end")
            process.send_signal(signal.SIGUSR1)
            for extra in ([], ["-noappend"]) if ranks == 1 else ():
                second = mdmini(*command, *extra, cwd=tmp_path, check=False)
                assert (second.returncode, "Another run is still writing md.log" in second.stderr) == (1, True)
            process.terminate()
            assert process.wait(20) == 1
        finally:
            process.kill()
    stop = step_of(tmp_path / "state.cpt")
    assert stop % 5 == 0
    assert read_energies(tmp_path / "ener.edr")["Time"][-1] == pytest.approx(0.001 * stop)
    assert not (tmp_path / "confout.gro").exists()
    assert "Performance:" in (tmp_path / "md.log").read_text()


def test_a_second_signal_stops_sooner(mixture, tmp_path):
    grompp(tmp_path, mixture, {"nsteps": -1, "nstlist": 2000, "rlist": 1.1})
    with start("-nb", "cpu", cwd=tmp_path) as process:
        await_line(process, "without end")
        process.terminate()
        await_line(process, "stopping at step 2000")
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 2
    assert 0 < step_of(tmp_path / "state.cpt") < 2000


def test_a_signal_to_the_users_mpirun_leaves_a_checkpoint(mixture, tmp_path):
    # The next search is out of reach, and steps are so short that the list stays good however fast the machine is.
    grompp(tmp_path, mixture, {"nsteps": -1, "dt": 1e-5, "nstlist": 100000, "rlist": 1.1})
    if "Open MPI" not in mdmini("-version", cwd=tmp_path).stdout:
        pytest.skip("only for Open MPI")
    launcher = ("mpirun", "--allow-run-as-root", "--oversubscribe", "-np", 2)
    with start("-nb", "cpu", cwd=tmp_path, launcher=launcher) as process:
        await_line(process, "without end")
        process.terminate()
        process.communicate()
    assert 0 < step_of(tmp_path / "state.cpt") < 100000


def test_maxh_stops_with_a_checkpoint_and_resets_half_way(mixture, backend, tmp_path):
    grompp(tmp_path, mixture, NPT | {"nsteps": -1})
    hours = (1 if "cpu" in backend else 8) / 3600
    log = mdmini("-maxh", hours, "-resethway", "-cpo", "stop", *backend, cwd=tmp_path).stderr
    reset = int(re.search(r"step (\d+): resetting", log)[1])
    assert 0 < reset < step_of(tmp_path / "stop.cpt")
    assert not (tmp_path / "confout.gro").exists()


def test_parts_numbers_and_the_end_of_a_run(mixture, tmp_path):
    (tmp_path / "run").mkdir()
    grompp(tmp_path, mixture, V_RESCALE | {"nsteps": 10, "nstxout": 0, "nstvout": 0, "nstfout": 0})
    folder, command = tmp_path / "run", ("-s", "../topol", "-deffnm", "a", "-nb", "cpu", "-cpi")
    assert "-append needs the checkpoint" in mdmini(*command, "-append", cwd=folder, check=False).stderr
    mdmini(*command, "-cpt", 0, "-cpnum", cwd=folder)
    assert names(folder) == ["a.cpt", "a.edr", "a.gro", "a.log", "a_prev.cpt", "a_step10.cpt", "a_step5.cpt"]
    assert step_of(folder / "a_prev.cpt") == 5
    mdmini(*command, cwd=folder)
    assert len(read_energies(folder / "a.edr")["Time"]) == 2

    mdmini(*command, "-noappend", "-nsteps", 10, cwd=folder)
    assert [name for name in names(folder) if "part" in name] == [
        f"a.part0003.{kind}" for kind in ("edr", "gro", "log")
    ]
    assert list(read_energies(folder / "a.part0003.edr")["Time"]) == [0.01, 0.02]
    assert "past the end" in mdmini(*command, cwd=folder, check=False).stderr
    assert "written as a.part0003.log" in mdmini(*command, "-nsteps", 5, cwd=folder, check=False).stderr


def test_changed_files_are_refused_and_a_changed_input_is_noted(mixture, tmp_path):
    grompp(tmp_path, mixture, NPT)
    mdmini("-nb", "cpu", "-cpt", 0, cwd=tmp_path)
    kept = {name: (tmp_path / name).read_bytes() for name in ("ener.edr", "traj_comp.xtc", "state.cpt", "traj.trr")}
    (tmp_path / "traj_comp.xtc").unlink()
    (tmp_path / "ener.edr").write_bytes(kept["ener.edr"].replace(b"Bond", b"Bund"))
    refusal = mdmini("-nb", "cpu", "-cpi", cwd=tmp_path, check=False).stderr
    for phrase in ("traj_comp.xtc is missing", "ener.edr has been changed", "-noappend"):
        assert phrase in refusal
    assert (tmp_path / "traj.trr").read_bytes() == kept["traj.trr"]

    for name, contents in kept.items():
        (tmp_path / name).write_bytes(contents)
    (tmp_path / "state.cpt").write_bytes(kept["state.cpt"][:-4])
    assert "continue with -cpi state_prev.cpt" in mdmini("-nb", "cpu", "-cpi", cwd=tmp_path, check=False).stderr
    grompp(tmp_path, mixture, NPT | {"ref-t": "310 310"})
    resumed = mdmini("-nb", "cpu", "-cpi", "state_prev", cwd=tmp_path).stderr
    assert re.findall("Since the checkpoint, (.*)", resumed) == ["ref-t has changed from 300 300 to 310 310."]
    assert step_of(tmp_path / "state_prev.cpt") == 15


@pytest.mark.parametrize("limit", ["tmpfs", "ulimit"])
def test_a_full_disk_leaves_a_checkpoint_that_resumes(limit, mixture, tmp_path):
    grompp(tmp_path, mixture, NPT | {"nsteps": 200})
    flags = ["-s", str(tmp_path / "topol"), "-nb", "cpu", "-reprod"]
    command = [MDMINI, *flags, "-deffnm", "full", "-cpi", "-cpt", "0"]
    if limit == "ulimit":
        result = run("prlimit", "--fsize=300000", *command, cwd=tmp_path, check=False)
    else:
        if not shutil.which("unshare") or run("unshare", "-rm", "true", cwd=tmp_path, check=False).returncode != 0:
            pytest.skip("needs a mount namespace")
        (tmp_path / "disk").mkdir()
        script = 'mount -t tmpfs -o size=400k none disk && cd disk && { "$@"; status=$?; cp full* ..; exit $status; }'
        result = run("unshare", "-rm", "sh", "-c", script, "sh", *command, cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert re.search(
        r"Cannot write full\.\w+: (No space left|File too large).*\n.* continue with -cpi full.cpt", result.stderr
    )
    assert 0 < step_of(tmp_path / "full.cpt") < 200
    run(*command, cwd=tmp_path)
    mdmini(*flags, "-deffnm", "whole", cwd=tmp_path)
    assert_same_bytes(tmp_path, "whole", "full")


@pytest.mark.parametrize("before", [SEMI, SHEAR], ids=["semiisotropic", "anisotropic"])
def test_the_box_keeps_its_shape_when_the_coupling_changes(before, mixture, backend, tmp_path):
    grompp(tmp_path, mixture, BERENDSEN | before | {"nsteps": 40})
    mdmini(*backend, cwd=tmp_path)
    first, *_, old = (frame["box"] for frame in read_trr(tmp_path / "traj.trr"))
    grompp(tmp_path, mixture, BERENDSEN | ISOTROPIC | {"nsteps": 60})
    result = mdmini("-cpi", "-noappend", *backend, cwd=tmp_path)
    new = read_trr(tmp_path / "traj.part0002.trr")[-1]["box"]
    assert np.abs(old / old[0, 0] - first / first[0, 0]).max() > 5e-4
    np.testing.assert_allclose(new / new[0, 0], old / old[0, 0], atol=1e-6)
    assert f"pcoupltype has changed from {before['pcoupltype']} to isotropic." in result.stderr


@pytest.mark.parametrize("interval", ["nstxout-compressed", "nstfout"])
def test_md_vv_continues_from_a_stop_on_a_frame_without_velocities(interval, mixture, backend, tmp_path):
    frames = {"nstxout": 0, "nstvout": 0, "nstfout": 0, interval: 1}
    grompp(tmp_path, mixture, frames | {"integrator": "md-vv", "nsteps": 100000})
    mdmini("-s", "topol", "-deffnm", "split", "-noconfout", "-maxh", 1e-7, *backend, cwd=tmp_path)
    mdmini("-s", "topol", "-deffnm", "split", "-cpi", "-nsteps", 10, *backend, cwd=tmp_path)
    mdmini("-s", "topol", "-deffnm", "whole", "-nsteps", step_of(tmp_path / "split.cpt"), *backend, cwd=tmp_path)
    own, expected = (read_energies(tmp_path / f"{name}.edr")["Kinetic En."][-1] for name in ("split", "whole"))
    assert own == pytest.approx(expected, rel=1e-3)


def test_a_third_signal_kills_as_that_signal_does(mixture, tmp_path):
    grompp(tmp_path, mixture, {"nsteps": -1, "nstlist": 20000, "rlist": 1.1})
    with start("-nb", "cpu", "-reprod", cwd=tmp_path) as process:
        await_line(process, "without end")
        while process.poll() is None:
            process.terminate()
            time.sleep(0.05)
    assert process.returncode == -signal.SIGTERM


@pytest.mark.parametrize("appends", [False, True], ids=["first-part", "later-part"])
def test_the_files_of_a_live_mdrun_are_left_alone(appends, mixture, tmp_path):
    grompp(tmp_path, mixture, V_RESCALE | {"nsteps": -1})
    gromacs("-nsteps", 10, cwd=tmp_path)
    command = ["gmx", "mdrun", "-nt", "1", "-nb", "cpu", "-nobackup", *(["-cpi"] if appends else [])]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as live:
        try:
            await_line(live, "starting mdrun")
            result = mdmini("-nb", "cpu", "-cpi", "-nsteps", 1, cwd=tmp_path, check=False)
        finally:
            live.kill()
    assert (result.returncode, "Another run is still writing" in result.stderr) == (1, True)


def test_mdrun_leaves_the_files_of_a_live_mdmini_alone(mixture, tmp_path):
    grompp(tmp_path, mixture, V_RESCALE | {"nsteps": -1})
    mdmini("-nb", "cpu", "-nsteps", 10, cwd=tmp_path)
    with start("-nb", "cpu", "-cpi", cwd=tmp_path) as live:
        await_line(live, "without end")
        result = gmx("mdrun", "-nt", 1, "-nb", "cpu", "-cpi", "-nsteps", 1, cwd=tmp_path, check=False)
        live.kill()
    assert "Failed to lock" in result.stderr
