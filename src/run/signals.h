// Signals that ask a run to stop.
#pragma once

namespace mdmini {

/// From the start: SIGUSR1 means nothing, and a limit on the size of files fails a write instead of killing.
void ignoreHarmlessSignals();
/// From now on SIGTERM and SIGINT are only counted, and the third aborts.
void countStopSignals();
int stopSignalCount();

} // namespace mdmini
