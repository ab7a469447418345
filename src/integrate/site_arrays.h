// A domain's virtual sites on a device.
#pragma once

#include "atoms/atom_arrays.h"
#include "device/sum_arrays.h"
#include "integrate/sites.h"

namespace mdmini {

/// Sites are in levels, each built from those below. Level 0 has the sites of water, which the update handles itself.
template <ComputeDevice Device> class SiteArrays {
public:
    SiteArrays(Device& device, const SiteTable& table, const AtomArrays<Device>& atoms, const SumArrays<Device>& sums)
        : device_(device), table_(table), atoms_(atoms), sums_(sums) {}

    void place(int firstLevel) const {
        for (int level = firstLevel; level < std::ssize(table_.levels); ++level)
            device_.timed(Part::Sites, [&] { device_.forEach(table_.levels[level].size(), PlaceSites{view(level)}); });
    }

    /// Hands the sites' forces to their parents.
    void shareForces(int firstLevel, bool sumsVirial) const {
        for (auto level = static_cast<int>(table_.levels.size()) - 1; level >= firstLevel; --level)
            device_.timed(Part::Sites, [&] {
                sums_.add(table_.levels[level].size(), ShareSiteForces{view(level)}, sum::virial, sumsVirial);
                atoms_.foldForces();
            });
    }

private:
    SiteLevel view(int level) const {
        return {.particles = atoms_.particles(),
                .sites = sites_.data() + table_.levels[level].begin,
                .parents = parents_.data()};
    }

    Device& device_;
    const SiteTable& table_;
    const AtomArrays<Device>& atoms_;
    const SumArrays<Device>& sums_;
    ArrayOn<Device, VirtualSite> sites_{device_, "virtual sites", table_.sites};
    ArrayOn<Device, SiteParent> parents_{device_, "virtual-site parents", table_.parents};
};

} // namespace mdmini
