// Counts the ranks, and gives each its GPU and CPUs.
#pragma once

#include "app/options.h"
#include "comm/ranks.h"

namespace mdmini {

/// A Placement is what one rank runs on. It must outlive the back end.
struct Placement {
    std::string host;
    Machine machine;
    CpuSet allowed, allowedOnNode;   // to this rank, and to any of its node
    std::optional<GpuSurvey> survey; // none with -nb cpu, which looks for no GPU
    GpuChoice choice;
    int ranksOnGpu = 0; // this one included
    CpuShare cpus;
    std::vector<std::string> notes, warnings;
};

/// Returns the number of ranks that this process is to run as threads, which is 1 if a launcher has started several.
/// `mostRanks` lowers a count that only follows from a list of GPUs to one that the system allows.
int countThreadRanks(const Options& options, const Ranks& processes, const std::function<int(int)>& mostRanks);

/// Initialises the GPU and binds the threads. It is collective, and throws unless all ranks get a GPU, or none does.
Placement placeRank(const Options& options, const GpuRuntime& runtime, Ranks& ranks);

} // namespace mdmini
