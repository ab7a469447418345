// This file finds out what the wall clock and signals ask of a run.
#pragma once

#include <functional>

#include "comm/ranks.h"
#include "device/timings.h"
#include "run/options.h"

namespace mdmini {

struct StopRequests {
    int signals = 0;
    bool urgent = false;                          // There may be no time to reach the next search.
    bool outOfTime = false, pastHalfTime = false; // of -maxh
    bool checkpointDue = false;

    bool stop() const { return signals > 0 || outOfTime; }
    /// Returns the reason for the log.
    std::string reasonToStop() const;
    /// Returns the exit status of a run that these requests have stopped, as mdrun has it.
    int exitStatus() const { return std::min(signals, 2); }
};

/// StopSources are what the process around a simulation tells it.
struct StopSources {
    std::function<int()> signalCount = [] { return 0; };
    bool killFollowsSignal = false; // The launcher kills its ranks a second after it has signalled them.
    Stopwatch sinceStart{};         // -maxh counts by this.
};

/// A StopMonitor watches signals, -maxh and the checkpoint interval, and makes the ranks agree on them.
class StopMonitor {
public:
    StopMonitor(const Options& options, Ranks& ranks, StopSources sources)
        : options_(options), ranks_(ranks), sources_(std::move(sources)), sinceCheckpoint_(sources_.sinceStart) {}

    /// Returns the same requests on every rank. It is collective.
    StopRequests poll();
    void noteCheckpoint() { sinceCheckpoint_ = {}; }

private:
    const Options& options_;
    Ranks& ranks_;
    StopSources sources_;
    Stopwatch sinceCheckpoint_;
    std::optional<Stopwatch> sinceSignal_;
};

} // namespace mdmini
