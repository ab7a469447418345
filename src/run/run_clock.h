// This file reports wall-clock time: progress on the terminal, and the account at the end of the log.
#pragma once

#include <ctime>
#include <optional>

#include "hardware/profiler.h"
#include "run/loops.h"

namespace mdmini {

/// A RunClock measures a run's speed since the last reset. Making one and resetting it are collective.
class RunClock {
public:
    /// If `captures`, a profiler's capture starts now.
    explicit RunClock(const Run& run, bool captures = true)
        : run_(run), backend_(run.backend), outputs_(run.outputs), ranks_(run.ranks) {
        reset(captures);
    }

    /// Restarts the timers. The back end must have been drained, so that no earlier work is counted.
    void reset(bool captures);
    void countSteps(std::int64_t steps) { steps_ += steps; }

    /// With -v, rewrites the progress line, a few times a second at most. `dt` is in ps.
    void showProgress(std::int64_t step, std::optional<std::int64_t> stepsLeft, double dt);
    /// Ends the progress line, if there is one.
    void endProgress();

    /// Ends the capture, and writes where the time went, and with a `dt` the speed. It is collective.
    void report(std::optional<double> dt);

private:
    std::string partTable(double wallSeconds) const;
    std::string kernelTable() const;
    std::string rankTable(double wallSeconds);

    const Run& run_;
    Backend& backend_;
    Outputs& outputs_;
    Ranks& ranks_;
    std::optional<ProfilerCapture> capture_;
    Stopwatch wall_;
    std::clock_t cpuStart_ = 0;
    std::int64_t steps_ = 0, lastStep_ = 0;
    std::optional<Stopwatch> sinceProgress_;
};

} // namespace mdmini
