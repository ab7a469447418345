// This file packs and cuts sets of coupled constraints into the networks of LINCS and SHAKE, each about the size of a
// team of threads.
#pragma once

#include <span>

#include "model/constraint_table.h"

namespace mdmini {

using ConstraintSet = std::span<const DistanceConstraint>;

/// A NetworkPlan says how sets are packed and cut.
struct NetworkPlan {
    int solvesPerStep; // how often one move is constrained
    bool separateSets; // no two sets in one network
    /// Small sets share a network up to this size. LINCS cuts a larger one into pieces that own half as many atoms.
    int usualLinks = 256;
};

/// Appends networks for the `sets` to the table, which must have its method. No constraint may join two of the sets.
void addNetworks(ConstraintTable& table, const std::vector<ConstraintSet>& sets, std::span<const float> inverseMass,
                 const NetworkPlan& plan);

} // namespace mdmini
