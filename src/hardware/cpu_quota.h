// Finds the limit on CPU time that a container or a queue sets, which no CPU mask shows.
#pragma once

#include <cmath>
#include <filesystem>
#include <string>

namespace mdmini {

/// A limit on CPU time, as a number of fully used CPUs. It is infinite if there is no limit.
struct CpuQuota {
    double cpus = HUGE_VAL;
    std::string group; // the folder of the cgroup that sets it, whose processes share it
};

/// Returns the tightest quota of this process's cgroup and those above it, in v1 or v2. Tests give another `root`.
CpuQuota findCpuQuota(const std::filesystem::path& root = "/");

} // namespace mdmini
