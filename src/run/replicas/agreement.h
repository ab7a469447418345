// This file sees to it that the members of a replica exchange fit together, in their inputs and in their checkpoints.
// `all` are the ranks of all members. The functions are collective over those, and throw on all alike.
#pragma once

#include "run/job.h"

namespace mdmini {

/// Checkpoints keep the ExchangeHistory under this name, among the state of the force terms.
constexpr const char* exchangeHistoryName = "replica exchange";

/// Returns one value from each member.
template <class T> std::vector<T> gatherMembers(Ranks& all, int memberCount, const T& own) {
    const std::vector<T> ofRank = all.gather(own);
    std::vector<T> values;
    for (int rank = 0; rank < all.size(); rank += all.size() / memberCount) values.push_back(ofRank[rank]);
    return values;
}

/// Throws unless each member samples one temperature, those or the lambda states rise, and all else that bears on the
/// criterion is equal.
void requireExchangeable(const Job& job, Ranks& all);

/// A run may be killed when only some members have written a checkpoint. This takes those back to the one before.
/// It throws if that does not bring all to the same step.
void matchCheckpoints(Job& job, const Ranks& own, Ranks& all);

} // namespace mdmini
