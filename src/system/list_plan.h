#pragma once

#include "system/atom_table.h"
#include "system/site_table.h"

namespace mdmini {

/// Atoms that share a pair list.
constexpr int clusterSize = 8;

/// The search makes an outer list, and pruning an inner one from it, which the pair kernel reads.
struct ListPlan {
    int outerLifetime, innerLifetime; // steps
    double outerRadius, innerRadius;  // nm
    double density;                   // atoms per nm^3, where there are atoms
};

/// What the parts of the pair work cost, as fractions of the pair kernel's time for a list of the same length.
struct ListCosts {
    double search, prune;
    double searchOverhead; // the part of a search that does not grow with the system, in list entries
};

/// The cheapest lifetimes that keep the input's tolerances. `nstlist`, if positive, fixes the outer one,
/// unless the box is too small for that or the input fixes the radius.
ListPlan planLists(const RunInput& input, const AtomTable& atoms, const SiteTable& sites, const ListCosts& costs,
                   int nstlist);

/// For positions that jump: an exact list for every evaluation.
ListPlan planSingleUseLists(const RunInput& input);

/// The expected length of one cluster's list.
double expectedEntries(double radius, double density);

} // namespace mdmini
