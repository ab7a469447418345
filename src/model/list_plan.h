// This file chooses the radii and lifetimes of the pair lists.
#pragma once

#include "model/list_buffer.h"

namespace mdmini {

/// A cluster is this many atoms, which have one pair list in common.
constexpr int clusterSize = 8;

/// A ListPlan describes the two pair lists. The search makes an outer list, and pruning makes an inner one from it,
/// which the pair kernel reads. The inner list is neither wider nor longer-lived than the outer.
struct ListPlan {
    int outerLifetime, innerLifetime; // steps
    double outerRadius, innerRadius;  // nm
    double density;                   // atoms per nm^3, where there are atoms
    int checkInterval = 0;            // steps between looks at temperature and box; 0 if the plan ignores them
    /// With a short Coulomb cut-off, pairs without Lennard-Jones need radii that are shorter by so many nm.
    double outerShortfall = 0, innerShortfall = 0;
};

/// ListCosts gives the cost of each part of the pair work, as a fraction of the pair kernel's time for a list of the
/// same length.
struct ListCosts {
    double search, prune;
    double searchOverhead, pruneOverhead; // the parts that do not grow with the system, in list entries
};

/// ListConditions is the state of the system that a plan is made for.
struct ListConditions {
    double temperature;   // K
    double density;       // the effective one, in atoms per nm^3
    double volume;        // nm^3
    double longestRadius; // that the box allows, in nm
    bool mayWarmUp;       // quickly, so that lists must be short-lived and wide
};

/// A ListPlanner weighs the cost of searching and pruning against that of longer lists. The model must outlive it.
class ListPlanner {
public:
    /// `nstlist`, if positive, fixes the outer lifetime, unless the box is too small for that or the input fixes the
    /// radius.
    ListPlanner(const Model& model, const ListCosts& costs, int nstlist)
        : model_(model), estimate_(model, clusterSize), costs_(costs), nstlist_(nstlist) {}

    /// Returns the cheapest plan that keeps the input's tolerances.
    ListPlan plan(const ListConditions& conditions) const;

private:
    double costOf(const ListPlan& plan) const;

    const Model& model_;
    BufferEstimate estimate_;
    ListCosts costs_;
    int nstlist_;
};

/// Returns a plan with the input's rlist and nstlist, which hold if it has no tolerance.
ListPlan planStoredLists(const Model& model);
/// Returns a plan with an exact list for every evaluation, for positions that jump.
ListPlan planSingleUseLists(const Model& model);

/// Returns the expected length of one cluster's list.
double expectedEntries(double radius, double density);

} // namespace mdmini
