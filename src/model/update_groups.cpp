#include "model/update_groups.h"

#include "base/disjoint_sets.h"

namespace mdmini {

std::vector<int> findLeaders(const Model& model) {
    DisjointSets sets(model.atoms.size());
    for (const auto& constraints : {waterConstraints(model.input.topology), model.constraints.listed})
        for (const DistanceConstraint& c : constraints) sets.join(c.first, c.second);
    for (const VirtualSite& site : model.sites.sites)
        for (int k = site.parents.begin; k < site.parents.end; ++k) sets.join(site.atom, model.sites.parents[k].atom);
    return std::move(sets).lowestMembers();
}

} // namespace mdmini
