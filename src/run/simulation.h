#pragma once

#include "cli/options.h"
#include "domain/ranks.h"

namespace mdmini {

/// Reads, checks, places and runs. No file is written until the input and the hardware have been accepted.
void simulate(const Options& options, Ranks& ranks);

/// What -version prints.
std::string versionText();

} // namespace mdmini
