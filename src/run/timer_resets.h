// This file decides when -resetstep and -resethway restart the timers.
#pragma once

#include <algorithm>
#include <limits>

#include "run/options.h"

namespace mdmini {

/// No run reaches this step.
constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

/// TimerResets holds the resets that are still to come. Half-way is by steps or by -maxh, whichever comes first.
class TimerResets {
public:
    TimerResets(const Options& options, std::int64_t first, std::int64_t last)
        : atHalfTime_(options.resetHalfway && options.maxHours) {
        if (options.resetStep && first + *options.resetStep <= last) asked_ = first + *options.resetStep;
        if (options.resetHalfway && last != never && last > first) halfway_ = first + (last - first) / 2;
    }

    bool anyLeft() const { return nextStep() != never || atHalfTime_; }
    std::int64_t nextStep() const { return std::min(asked_, halfway_); }

    /// Returns whether a reset falls just before this step. It is then used up.
    bool take(std::int64_t step, bool pastHalfTime) {
        const bool isAsked = step == asked_, isHalfway = step == halfway_ || (atHalfTime_ && pastHalfTime);
        if (isAsked) asked_ = never;
        if (isHalfway) halfway_ = never;
        atHalfTime_ = atHalfTime_ && !isHalfway;
        return isAsked || isHalfway;
    }

private:
    std::int64_t asked_ = never, halfway_ = never;
    bool atHalfTime_;
};

} // namespace mdmini
