#pragma once

#include "cli/options.h"
#include "domain/ranks.h"

namespace mdmini {

/// What one rank runs on.
struct Placement {
    GpuChoice choice;
    int threads;
    std::string summary; // of all ranks, for the log
};

/// Collective. Throws unless all ranks get a GPU, or none does.
Placement placeRank(const Options& options, Ranks& ranks);

} // namespace mdmini
