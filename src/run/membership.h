// This file has what a simulation knows of the others that -multidir runs beside it.
#pragma once

#include <functional>
#include <optional>

#include "comm/ranks.h"

namespace mdmini {

/// Progress is how far a run of dynamics has come, and how fast.
struct Progress {
    static constexpr double pause = 0.25; // s between two lines

    std::int64_t step = 0;
    double nsPerDay = 0;
    std::optional<double> secondsLeft{}; // A run without end has none.

    /// Returns the line that -v shows.
    std::string describe() const;
};

/// Each simulation of -multidir is a member. One that runs alone has the default values.
struct Membership {
    /// It must leave `spareBytes` of the GPU's memory free, or else throw OutOfMemory.
    using Loader = std::function<void(std::size_t spareBytes)>;

    int index = 0, count = 1;
    Ranks* coupled = nullptr; // If the members exchange replicas, these are the ranks of them all, in order.
    bool sharesGpu = false;   // with other members of this process

    // These two take the place of standard error.
    std::function<void(std::string_view)> show{};
    std::function<void(const Progress&)> showProgress{};
    /// Calls the loader once it is this member's turn.
    std::function<void(const Loader&)> admit = [](const Loader& load) { load(0); };
};

} // namespace mdmini
