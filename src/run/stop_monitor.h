// What the wall clock and signals ask of a run.
#pragma once

#include "app/options.h"
#include "comm/ranks.h"
#include "device/timings.h"

namespace mdmini {

struct StopRequests {
    int signals = 0;
    bool urgent = false;                          // there may be no time to reach the next search
    bool outOfTime = false, pastHalfTime = false; // of -maxh
    bool checkpointDue = false;

    bool stop() const { return signals > 0 || outOfTime; }
    /// For the log.
    std::string reasonToStop() const;
    /// Of a run that they have stopped, as mdrun has it.
    int exitStatus() const { return std::min(signals, 2); }
};

class StopMonitor {
public:
    /// The time limit counts from now.
    StopMonitor(const Options& options, Ranks& ranks) : options_(options), ranks_(ranks) {}

    /// Collective, and the same on every rank.
    StopRequests poll();
    void noteCheckpoint() { sinceCheckpoint_ = {}; }

private:
    const Options& options_;
    Ranks& ranks_;
    Stopwatch sinceStart_, sinceCheckpoint_;
    std::optional<Stopwatch> sinceSignal_;
};

} // namespace mdmini
