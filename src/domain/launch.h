#pragma once

#include <string>
#include <vector>

namespace mdmini {

/// Replaces this process with the MPI launcher that mdmini was built with, which starts `ranks` copies of it
/// with the same arguments. The launcher keeps the process id, so signals reach the run, and its status is the run's.
[[noreturn]] void launchRanks(int ranks, const std::vector<std::string>& arguments);

} // namespace mdmini
