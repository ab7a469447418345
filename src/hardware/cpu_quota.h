// The share of CPU time that a container or a queue grants, which no CPU mask shows.
#pragma once

#include <cmath>
#include <filesystem>
#include <string>

namespace mdmini {

struct CpuQuota {
    double cpus = HUGE_VAL;
    std::string group; // the folder of the cgroup that sets it, whose processes share it
};

/// The tightest quota of this process's cgroup and those above it, in cgroup v1 or v2. Tests give another `root`.
CpuQuota findCpuQuota(const std::filesystem::path& root = "/");

} // namespace mdmini
