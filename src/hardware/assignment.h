// Decides which GPU and which CPUs each rank of a node gets. The functions are pure, so all ranks agree.
#pragma once

#include "hardware/machine.h"

namespace mdmini {

/// Returns the index of each rank's GPU. GPUs are dealt out in order and evenly, so four ranks on two get 0, 0, 1 and
/// 1; but a rank that may not run near that GPU gets one that it is near, if one is free.
std::vector<int> dealGpus(const std::vector<CpuSet>& allowedOfRank, const std::vector<CpuSet>& nearGpu);

enum class Pinning {
    Auto, // pin only where the threads fill the CPUs, since other runs may be using the rest
    On,
    Off
};

/// The settings of -pin, -pinoffset and -pinstride.
struct PinOptions {
    Pinning pinning = Pinning::Auto;
    std::optional<int> offset; // among the allowed CPUs, in the machine's order
    int stride = 0;            // 0: one thread on each core, if they fit
};

/// The CPUs that a rank may use and would prefer, and the threads that it asks for.
struct RankNeeds {
    CpuSet allowed; // the inherited mask
    CpuSet near;    // the CPUs near its GPU
    int threads;    // 0: as many as it gets CPUs
};

enum class Binding {
    Inherited, // left as it is
    Confined,  // the system moves its threads among its CPUs
    Pinned     // one CPU for each thread
};

/// The CPUs and threads that one rank gets.
struct CpuShare {
    std::vector<int> cpus; // always among the allowed ones
    int threads;
    Binding binding;
    std::string warning;
};

/// Returns each rank's CPUs. Ranks with the same mask divide it, and keep to cores near their GPUs if those suffice.
std::vector<CpuShare> shareCpus(const Machine& machine, const std::vector<RankNeeds>& ranks, const PinOptions& options);

} // namespace mdmini
