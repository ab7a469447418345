// Signals that ask a run to stop.
#pragma once

namespace mdmini {

/// From the start: SIGUSR1 means nothing, and a closed pipe or a limit on file size fails a write instead of killing.
void ignoreHarmlessSignals();
/// From now on SIGTERM and SIGINT are only counted, until the third kills the process.
void countStopSignals();
int stopSignalCount();

} // namespace mdmini
