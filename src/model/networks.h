// Packs and cuts sets of coupled constraints into networks of about the size of a team.
#pragma once

#include <span>

#include "model/constraint_table.h"

namespace mdmini {

using ConstraintSet = std::span<const DistanceConstraint>;

struct NetworkPlan {
    int solvesPerStep;
    bool separateSets;
    /// Small sets share a network up to this size. LINCS cuts a larger one into pieces that own half as many atoms.
    int usualLinks = 256;
};

/// No constraint may join two of the `sets`. The table must have its method.
void addNetworks(ConstraintTable& table, const std::vector<ConstraintSet>& sets, std::span<const float> inverseMass,
                 const NetworkPlan& plan);

} // namespace mdmini
