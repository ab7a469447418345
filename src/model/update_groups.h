// This file finds the update groups: the sets of atoms that constraints or virtual sites tie together. Most are a water
// or an atom with its hydrogens. A group stays whole on one rank, so that the update needs no communication.
#pragma once

#include "base/disjoint_sets.h"
#include "model/model.h"

namespace mdmini {

/// Returns each atom's leader, which is the lowest atom of its update group.
inline std::vector<int> findLeaders(const Model& model) {
    DisjointSets sets(model.atoms.size());
    for (const auto& constraints : {waterConstraints(model.input.topology), model.constraints.listed})
        for (const DistanceConstraint& c : constraints) sets.join(c.first, c.second);
    for (const VirtualSite& site : model.sites.sites)
        for (int k = site.parents.begin; k < site.parents.end; ++k) sets.join(site.atom, model.sites.parents[k].atom);
    return std::move(sets).lowestMembers();
}

} // namespace mdmini
