// This file lets mdmini start its own ranks through the MPI launcher.
#pragma once

#include <csignal>
#include <string>
#include <vector>

namespace mdmini {

/// This environment variable is set in the ranks that `launchRanks` has started.
constexpr const char* launchedByMdmini = "MDMINI_LAUNCHED";
/// Those ranks hear of SIGTERM and SIGINT through this signal.
constexpr int relayedStopSignal = SIGUSR2;

/// Has the MPI launcher that mdmini was built with start `ranks` copies of it with the same arguments, and exits with
/// its status. Signals to this process reach the run, and the run dies with it.
[[noreturn]] void launchRanks(int ranks, const std::vector<std::string>& arguments);

} // namespace mdmini
