// Wall-clock time: progress on the terminal, and the account at the end of the log.
#pragma once

#include <ctime>
#include <optional>

#include "run/loops.h"

namespace mdmini {

class RunClock {
public:
    explicit RunClock(const Run& run) : backend_(run.backend), outputs_(run.outputs), ranks_(run.ranks) { reset(); }

    /// The back end must have been drained, so that no earlier work is counted.
    void reset();
    void countSteps(std::int64_t steps) { steps_ += steps; }

    /// Rewrites the progress line, a few times a second at most. `dt` is in ps.
    void showProgress(std::int64_t step, std::optional<std::int64_t> stepsLeft, double dt);
    /// Ends the progress line, if there is one.
    void endProgress();

    /// Collective. Writes where the time went, and with a `dt` the speed.
    void report(std::optional<double> dt);

private:
    std::string partTable(double wallSeconds) const;
    std::string rankTable(double wallSeconds);

    Backend& backend_;
    Outputs& outputs_;
    Ranks& ranks_;
    Stopwatch wall_;
    std::clock_t cpuStart_ = 0;
    std::int64_t steps_ = 0;
    std::optional<Stopwatch> sinceProgress_;
};

} // namespace mdmini
