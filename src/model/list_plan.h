// The radii and lifetimes of the pair lists.
#pragma once

#include "model/list_buffer.h"

namespace mdmini {

/// Atoms that share a pair list.
constexpr int clusterSize = 8;

/// The search makes an outer list, and pruning an inner one from it, which the pair kernel reads.
struct ListPlan {
    int outerLifetime, innerLifetime; // steps
    double outerRadius, innerRadius;  // nm
    double density;                   // atoms per nm^3, where there are atoms
    int checkInterval = 0;            // steps between looks at temperature and box; 0 if the plan ignores them
};

/// What the parts of the pair work cost, as fractions of the pair kernel's time for a list of the same length.
struct ListCosts {
    double search, prune;
    double searchOverhead; // the part of a search that does not grow with the system, in list entries
};

/// The state of the system that a plan is made for.
struct ListConditions {
    double temperature;   // K
    double density;       // the effective one, in atoms per nm^3
    double volume;        // nm^3
    double longestRadius; // that the box allows, in nm
    bool mayWarmUp;       // quickly, so that lists must be short-lived and wide
};

class ListPlanner {
public:
    /// `nstlist`, if positive, fixes the outer lifetime, unless the box is too small for that or the input fixes the
    /// radius.
    ListPlanner(const Model& model, const ListCosts& costs, int nstlist)
        : model_(model), estimate_(model, clusterSize), costs_(costs), nstlist_(nstlist) {}

    /// The cheapest lifetimes that keep the input's tolerances.
    ListPlan plan(const ListConditions& conditions) const;

private:
    double costOf(const ListPlan& plan) const;

    const Model& model_;
    BufferEstimate estimate_;
    ListCosts costs_;
    int nstlist_;
};

/// The input's rlist and nstlist, which hold if it has no tolerance.
ListPlan planStoredLists(const Model& model);
/// For positions that jump: an exact list for every evaluation.
ListPlan planSingleUseLists(const Model& model);

/// The expected length of one cluster's list.
double expectedEntries(double radius, double density);

} // namespace mdmini
