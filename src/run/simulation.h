#pragma once

#include "app/options.h"
#include "comm/ranks.h"

namespace mdmini {

/// Reads, checks, places and runs. No file is written until the input and the hardware have been accepted.
/// Returns the exit status.
int simulate(const Options& options, Ranks& ranks);

/// What -hwinfo prints: the ranks are started and placed as for a run.
std::string reportHardware(const Options& options, Ranks& ranks);

} // namespace mdmini
