// Decides how much room the pair lists start with, and how it grows when they overflow.
#pragma once

#include "forces/pairs/pair_list.h"

namespace mdmini {

/// Returns the room to start with. The factor 1.5 covers a solvated protein or membrane, where the longest outer list
/// of a search has 1.2 to 1.4 times the expected entries.
inline ListCapacity usualCapacity(const ListPlan& plan) {
    const double expected = expectedEntries(plan.outerRadius, plan.density);
    return {2 * PairLists::chunk, roundUp(static_cast<int>(1.5 * expected) + 1, PairLists::chunk),
            static_cast<int>(expected) + PairLists::chunk};
}

/// Returns the room after an overflow. A list that is a little too long is a rare one by chance, and gets no spare
/// room, which every cluster would pay for. The mean creeps with the density, so it always gets some.
inline ListCapacity grownCapacity(ListCapacity capacity, ListCapacity needed) {
    const auto grown = [](int had, int wanted) {
        return wanted > had + had / 8 ? wanted + wanted / 6 : std::max(had, wanted);
    };
    return {roundUp(grown(capacity.masked, needed.masked), PairLists::chunk),
            roundUp(grown(capacity.others, needed.others), PairLists::chunk),
            needed.mean > capacity.mean ? grown(capacity.mean, needed.mean + needed.mean / 32) : capacity.mean};
}

inline unsigned poolChunks(ListCapacity capacity, int clusterCount) {
    return static_cast<unsigned>(std::int64_t{clusterCount} * capacity.mean / PairLists::chunk + 1);
}

/// Returns the memory that one cluster's lists and masks take.
inline std::size_t listBytes(ListCapacity capacity) {
    return sizeof(ListEntry) * (capacity.masked + capacity.others + capacity.mean) + sizeof(PairMask) * capacity.masked;
}

} // namespace mdmini
