#include "hardware/cpu_quota.h"

#include <fstream>

namespace mdmini {
namespace {

namespace fs = std::filesystem;

/// Returns a cgroup's quota in CPUs, or infinity if it has none. Then v2 has the word "max", and v1 has -1.
double quotaIn(const fs::path& group) {
    double time = 0, period = 0;
    if (!(std::ifstream(group / "cpu.max") >> time >> period)) {
        std::ifstream(group / "cpu.cfs_quota_us") >> time;
        std::ifstream(group / "cpu.cfs_period_us") >> period;
    }
    return time > 0 && period > 0 ? time / period : HUGE_VAL;
}

} // namespace

CpuQuota findCpuQuota(const fs::path& root) {
    CpuQuota tightest;
    std::ifstream memberships(root / "proc/self/cgroup");
    for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                            std::getline(memberships, controllers, ':') &&
                                            std::getline(memberships, path);) {
        if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos) continue;
        // A container may have its own group mounted as the top one, so the folders below that need not exist.
        fs::path group = root / "sys/fs/cgroup" / controllers;
        for (const fs::path& part : fs::path(path)) {
            if (part != "/") group /= part;
            if (quotaIn(group) < tightest.cpus) tightest = {quotaIn(group), group};
        }
    }
    return tightest;
}

} // namespace mdmini
