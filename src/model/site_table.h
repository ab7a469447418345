// This file flattens the topology's virtual sites into a table. physics/virtual_site.h has their constructions.
#pragma once

#include "input/run_input.h"
#include "physics/virtual_site.h"

namespace mdmini {

struct SiteParent {
    int atom;
    float weight; // only for a weighted mean
};

/// A VirtualSite names a site and the atoms that it is built from. A mean lies at the sum of weight x over its parents.
struct VirtualSite {
    int atom;
    Span parents;
    bool isMean; // a weighted mean of any number of parents, with no use for `rule`
    SiteRule rule;
};

/// A SiteTable holds the virtual sites in the order in which they can be placed.
struct SiteTable {
    SiteTable() = default;
    explicit SiteTable(const Topology& top);

    std::vector<VirtualSite> sites;
    std::vector<SiteParent> parents;
    /// Sites that are built from sites come in a later level. The first level, which may be empty,
    /// has the fourth site of each rigid water: the update places those itself.
    std::vector<Span> levels;
};

} // namespace mdmini
