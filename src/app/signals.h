// This file handles the signals that ask a run to stop.
#pragma once

namespace mdmini {

/// Ignores SIGUSR1, and makes a closed pipe or a limit on file size fail a write instead of killing the process.
void ignoreHarmlessSignals();
/// From now on SIGTERM and SIGINT are only counted, until the third kills the process.
void countStopSignals();
int stopSignalCount();

} // namespace mdmini
