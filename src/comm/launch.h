#pragma once

#include <csignal>
#include <string>
#include <vector>

namespace mdmini {

/// Set in ranks that `launchRanks` has started.
constexpr const char* launchedByMdmini = "MDMINI_LAUNCHED";
/// How they hear of SIGTERM and SIGINT.
constexpr int relayedStopSignal = SIGUSR2;

/// Has the MPI launcher that mdmini was built with start `ranks` copies of it with the same arguments, and exits with
/// its status. Signals to this process reach the run, and the run dies with it.
[[noreturn]] void launchRanks(int ranks, const std::vector<std::string>& arguments);

} // namespace mdmini
