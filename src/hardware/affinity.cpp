#include "hardware/affinity.h"

#include <array>
#include <filesystem>

#include <omp.h>
#include <sched.h>

namespace mdmini {
namespace {

using SystemMask = std::array<cpu_set_t, CpuSet().size() / CPU_SETSIZE>;

/// Restricts a thread to `cpus`, and returns whether that worked. Thread 0 is the calling one.
bool bindThread(pid_t thread, const CpuSet& cpus) {
    SystemMask mask{};
    for (std::size_t cpu = 0; cpu < cpus.size(); ++cpu)
        if (cpus[cpu]) CPU_SET_S(cpu, sizeof(mask), mask.data());
    return sched_setaffinity(thread, sizeof(mask), mask.data()) == 0;
}

} // namespace

bool openMpBindsThreads() { return omp_get_proc_bind() != omp_proc_bind_false && omp_get_num_places() > 0; }

CpuSet inheritedCpus() {
    CpuSet cpus;
    for (int place = 0; openMpBindsThreads() && place < omp_get_num_places();
         ++place) { // this thread has only the first
        std::vector<int> ids(omp_get_place_num_procs(place));
        omp_get_place_proc_ids(place, ids.data());
        cpus |= setOf(ids);
    }
    SystemMask mask{};
    sched_getaffinity(0, sizeof(mask), mask.data());
    for (std::size_t cpu = 0; cpu < cpus.size(); ++cpu)
        if (CPU_ISSET_S(cpu, sizeof(mask), mask.data())) cpus.set(cpu);
    return cpus;
}

bool confineProcess(const CpuSet& cpus) {
    std::error_code withoutProc;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", withoutProc))
        bindThread(std::stoi(task.path().filename()), cpus); // which may have ended meanwhile
    return bindThread(0, cpus);
}

bool confineTeam(const CpuSet& cpus, int threads) {
    bool confined = true;
#pragma omp parallel num_threads(threads) reduction(&& : confined)
    confined = bindThread(0, cpus);
    return confined;
}

bool pinThreads(const std::vector<int>& cpus) {
    bool pinned = true;
#pragma omp parallel num_threads(cpus.size()) reduction(&& : pinned)
    pinned = bindThread(0, setOf({cpus[omp_get_thread_num()]}));
    return pinned;
}

} // namespace mdmini
