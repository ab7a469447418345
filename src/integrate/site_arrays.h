// The virtual sites on a device.
#pragma once

#include <span>

#include "atoms/atom_arrays.h"
#include "device/sum_arrays.h"
#include "integrate/sites.h"

namespace mdmini {

/// Sites are in levels, each built from those below. Level 0 has the sites of water, which the update handles itself.
template <ComputeDevice Device> class SiteArrays {
public:
    SiteArrays(Device& device, const Model& model, const AtomArrays<Device>& atoms, const SumArrays<Device>& sums)
        : device_(device), table_(model.sites), atoms_(atoms), sums_(sums) {
        for (const Span level : table_.levels)
            homeSites_.emplace_back(device, model.hasDomains, level.size(), [&] {
                return atomsOfAll(std::span(table_.sites).subspan(level.begin, level.size()), &VirtualSite::atom);
            });
    }

    /// Calls `visit` with each Selection.
    template <class Visit> void forEachSelection(Visit visit) { std::ranges::for_each(homeSites_, visit); }

    void place(int firstLevel) const {
        for (int level = firstLevel; level < std::ssize(table_.levels); ++level)
            device_.timed(Part::Sites, [&] { device_.forEach(homeSites_[level].items(), PlaceSites{view(level)}); });
    }

    /// Hands the sites' forces to their parents.
    void shareForces(int firstLevel, bool sumsVirial) const {
        for (auto level = static_cast<int>(table_.levels.size()) - 1; level >= firstLevel; --level)
            device_.timed(Part::Sites, [&] {
                sums_.add(homeSites_[level].items(), ShareSiteForces{view(level)}, sum::virial, sumsVirial);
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
    std::vector<Selection<Device>> homeSites_; // one for each level
};

} // namespace mdmini
