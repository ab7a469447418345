"""The start-up report, placement and profiling, on the machine that the tests run on."""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from harness import EXAMPLE, MDMINI, mdmini, run

CPUS = sorted(os.sched_getaffinity(0))


def report(*arguments, **environment):
    return json.loads(mdmini("-hwinfo", "-json", *arguments, cwd="/", **environment).stdout)


def needs_gpu(backend):
    if "cpu" in backend:
        pytest.skip("only for a GPU")


def test_the_report_needs_no_input_and_no_gpu(tmp_path):
    text = mdmini("-hwinfo", cwd=tmp_path, CUDA_VISIBLE_DEVICES="").stdout
    for phrase in ("fftw-3", "MPI:", "hwloc:", "CPU SIMD:", "GPUs: none, because", "rank 0 on"):
        assert phrase in text
    assert list(tmp_path.iterdir()) == []
    hidden = report(CUDA_VISIBLE_DEVICES='"\\\t')
    assert (hidden["gpus"], hidden["ranks"][0]["gpu"]) == ([], None)
    assert hidden["why_no_gpu"] in hidden["notes"][0]
    flags = Path("/proc/cpuinfo").read_text()
    assert (hidden["cpu"]["simd"] != "baseline") == (" avx2" in flags)


def test_the_targets_are_those_that_cuobjdump_lists():
    cuda = report("-nb", "cpu")["build"]["cuda"]
    if not cuda or not shutil.which("cuobjdump"):
        pytest.skip("needs a CUDA build and cuobjdump")
    for kind, option in (("sass", "-lelf"), ("ptx", "-lptx")):
        listed = run("cuobjdump", "-all", option, cuda["file"], cwd="/").stdout
        assert {name.split("_")[1] for name in cuda[kind]} == set(re.findall(r"sm_(\d+[af]?)\.", listed))


@pytest.mark.parametrize(
    ("variable", "tool"),
    [("NVPROF_ID", "nvprof"), ("NSYS_PROFILING_SESSION_ID", "nsys"), ("NV_NSIGHT_INJECTION_PORT_BASE", "ncu")],
)
def test_a_profiler_is_named(variable, tool):
    assert report("-nb", "cpu", **{variable: "1"})["profilers"] == [tool]


def test_threads_that_do_not_divide_are_dealt_out_with_a_warning():
    total = 3 * len(CPUS) + 2
    found = report("-nb", "cpu", "-ntmpi", 3, "-nt", total)
    assert sorted(rank["threads"] for rank in found["ranks"]) == [len(CPUS), len(CPUS) + 1, len(CPUS) + 1]
    assert found["warnings"][0].startswith(f"{total} threads share {len(CPUS)} allowed CPUs")
    assert found["notes"] == ["-nt overrides OMP_NUM_THREADS=1."]


def masks_of_threads(prefix, arguments, folder):
    """Those of a live run, once it has begun its steps."""
    command = [*prefix, MDMINI, "-s", EXAMPLE, "-nsteps", -1, *arguments]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
    with subprocess.Popen(list(map(str, command)), cwd=folder, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            log = folder / "md.log"
            while process.poll() is None and not (log.exists() and "Energies" in log.read_text()):
                time.sleep(0.05)
            masks = []
            for task in Path(f"/proc/{process.pid}/task").iterdir():
                try:
                    masks.append(os.sched_getaffinity(int(task.name)))
                except ProcessLookupError:  # the writer of a frame
                    continue
            return masks
        finally:
            process.kill()


@pytest.mark.parametrize("flags", [[], ["-pin", "on", "-ntomp", 2], ["-pin", "on", "-pinoffset", 0]])
def test_a_run_under_taskset_stays_inside_its_mask(flags, backend, tmp_path):
    masks = masks_of_threads(["taskset", "-c", CPUS[-1]], [*backend, *flags], tmp_path)
    assert set().union(*masks) == {CPUS[-1]}
    assert re.search(rf"rank 0 on .* on CPUs {CPUS[-1]}\n", (tmp_path / "md.log").read_text())


def test_threads_that_fill_the_mask_get_a_cpu_each(tmp_path):
    masks = masks_of_threads(["taskset", "-c", ",".join(map(str, CPUS[:2]))], ["-nb", "cpu"], tmp_path)
    assert {tuple(mask) for mask in masks} == {(cpu,) for cpu in CPUS[:2]}


def test_the_log_says_what_was_loaded_and_times_each_kernel(backend, tmp_path):
    needs_gpu(backend)
    result = mdmini("-s", EXAMPLE, "-nsteps", 29, "-resetstep", 10, "-profile", *backend, cwd=tmp_path)
    log = (tmp_path / "md.log").read_text()
    for text in (result.stderr, log):
        assert re.search(r"Loaded on GPU \d+: (native SASS sm_|JIT from PTX compute_)\d+", text)
        assert re.search(r"^ pairForces<Gaussian, Plain, false, false> +19  ", text, re.MULTILINE)
        assert re.search(r"^ cuFFT forward +20 ", text, re.MULTILINE)
    assert re.search(r"GPU \d+ \(.*\), PCI \w{4}:\w\w:\w\w\.0, NUMA node \w+: compatible", log)


def test_threads_keep_to_a_cgroups_quota(tmp_path):
    """The quota is made up, in a mount namespace of the test's own."""
    if len(CPUS) < 2 or not shutil.which("unshare") or run("unshare", "-rm", "true", cwd="/", check=False).returncode:
        pytest.skip("needs two CPUs and a mount namespace")
    if not re.search(r"^0::", Path("/proc/self/cgroup").read_text(), re.MULTILINE):
        pytest.skip("needs cgroup v2")
    script = 'mount -t tmpfs none /sys/fs/cgroup && echo 150000 100000 >/sys/fs/cgroup/cpu.max && exec "$@"'
    command = ["unshare", "-rm", "sh", "-c", script, "sh", MDMINI, "-hwinfo", "-json", "-nb", "cpu"]
    found = json.loads(run(*command, cwd=tmp_path, OMP_NUM_THREADS="").stdout)
    assert (found["ranks"][0]["threads"], found["ranks"][0]["binding"]) == (1, "confined")
    assert "quota of 1.5 CPUs" in json.loads(run(*command, "-ntomp", 2, cwd=tmp_path).stdout)["warnings"][0]
