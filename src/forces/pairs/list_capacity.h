// Decides how much room the pair lists start with, and how it grows when they overflow.
#pragma once

#include "forces/pairs/pair_list.h"

namespace mdmini {

/// Returns the room to start with. The factor 1.4 covers a solvated protein or membrane, where the longest outer list
/// of a search has 1.2 to 1.4 times the expected entries.
inline ListCapacity usualCapacity(const ListPlan& plan) {
    const double expected = expectedEntries(plan.outerRadius, plan.density);
    return {2 * PairLists::chunk, roundUp(static_cast<int>(1.4 * expected) + 1, PairLists::chunk),
            static_cast<int>(expected) + PairLists::chunk, PairLists::chunk};
}

/// Returns the room after an overflow. A list that is a little too long is a rare one by chance, and gets no spare
/// room, which every cluster would pay for. The means creep with the density, so they always get some.
inline ListCapacity grownCapacity(ListCapacity capacity, ListCapacity needed) {
    const auto grown = [](int had, int wanted) {
        return wanted > had + had / 8 ? wanted + wanted / 6 : std::max(had, wanted);
    };
    const auto grownMean = [&](int had, int wanted) {
        return wanted > had ? grown(had, wanted + wanted / 32 + 1) : had;
    };
    // Where most lists have to be made twice, the usual room is too small.
    if (needed.spare > capacity.others) needed.others = std::max(needed.others, needed.spare);
    return {roundUp(grown(capacity.masked, needed.masked), PairLists::chunk),
            roundUp(grown(capacity.others, needed.others), PairLists::chunk), grownMean(capacity.mean, needed.mean),
            grownMean(capacity.spare, needed.spare)};
}

/// Returns the size of a pool with `mean` entries for each of so many clusters.
inline std::size_t poolEntries(int mean, int clusterCount) {
    return (std::size_t{1} * clusterCount * mean / PairLists::chunk + 1) * PairLists::chunk;
}

/// Returns the memory that one cluster's lists and masks take.
inline std::size_t listBytes(ListCapacity capacity) {
    return sizeof(ListEntry) * (capacity.masked + capacity.others + capacity.mean + capacity.spare) +
           sizeof(PairMask) * capacity.masked;
}

} // namespace mdmini
