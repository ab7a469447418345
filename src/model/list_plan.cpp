#include "model/list_plan.h"

#include <limits>
#include <map>

namespace mdmini {
namespace {

/// The errors of the two lists add up, so each tolerance is split between them. The estimate has atoms fly straight,
/// which far overstates the error of the long-lived outer list but not of the inner one. So the energy drift that a run
/// really has is the inner list's, and this small fraction keeps it as low as users know it from GROMACS.
constexpr double innerShare = 0.2;

/// A system that may warm up quickly gets the lifetime that mdrun keeps without a thermostat, and radii for a higher
/// temperature than it has.
constexpr int warmingLifetime = 10;
constexpr double warmingFactor = 1.5;

} // namespace

double expectedEntries(double radius, double density) {
    // The atoms of a cluster reach about as far as a sphere that is wider by this fraction of the cluster's edge.
    constexpr double reach = 0.45;
    return density * 4 * pi / 3 * cube(radius + reach * std::cbrt(clusterSize / density)) / 2;
}

ListPlan planStoredLists(const Model& model) {
    const Parameters& p = model.input.parameters;
    const int lifetime = std::max(p.nstlist, 1);
    const double radius = std::max(p.rlist, p.cutoff());
    return {lifetime, lifetime, radius, radius, model.startDensity};
}

ListPlan planSingleUseLists(const Model& model) {
    const double radius = model.input.parameters.cutoff() + 0.001; // beyond the rounding of the search
    return {1, 1, radius, radius, model.startDensity};
}

/// Returns the cost per cluster and step, in units of the pair kernel's time for one list entry.
double ListPlanner::costOf(const ListPlan& plan) const {
    const double outer = expectedEntries(plan.outerRadius, plan.density),
                 clusters = model_.atoms.size() / double{clusterSize};
    const double search = costs_.search * outer + costs_.searchOverhead / clusters;
    const double prunes = divideUp(plan.outerLifetime, plan.innerLifetime) * costs_.prune * outer;
    return expectedEntries(plan.innerRadius, plan.density) + (search + prunes) / plan.outerLifetime;
}

ListPlan ListPlanner::plan(const ListConditions& conditions) const {
    const Parameters& p = model_.input.parameters;
    const bool warms = conditions.mayWarmUp;
    const BufferEstimate::Fluid fluid{(warms ? warmingFactor : 1) * conditions.temperature, conditions.density};
    const double longestRadius = 0.9 * conditions.longestRadius; // leaves room for the box to shrink
    ListPlan best = planSingleUseLists(model_);
    // Atoms at rest give the estimate nothing to go by. grompp has then stored a radius with a margin.
    const double shortestRadius = std::max(best.outerRadius, warms ? std::min(p.rlist, longestRadius) : 0);
    std::map<std::pair<int, double>, double> radii;
    const auto radiusFor = [&](int lifetime, double share) {
        const auto [known, isNew] = radii.try_emplace({lifetime, share});
        if (isNew)
            known->second =
                estimate_.radiusFor(fluid, lifetime, share * p.bufferTolerance, share * p.bufferPressureTolerance);
        return std::max(shortestRadius, known->second);
    };

    // Divisors of the usual output intervals make the steps repeat in few patterns, and so in few graphs.
    std::vector outerLifetimes{1, 2, 5, 10, 20, 25, 50, 100};
    std::erase_if(outerLifetimes, [&](int lifetime) { return warms && lifetime > warmingLifetime; });
    if (nstlist_ == 1 || (nstlist_ > 1 && radiusFor(nstlist_, 1 - innerShare) <= longestRadius))
        outerLifetimes = {nstlist_};
    double lowestCost = std::numeric_limits<double>::infinity();
    for (const int outer : outerLifetimes) {
        const double outerRadius = radiusFor(outer, 1 - innerShare);
        if (outer > 1 && outerRadius > longestRadius) break;
        for (const int lifetime : {2, 4, 5, 7, 9, 10, 13, 17, 20, 25, 50}) {
            const int inner = std::min(lifetime, outer);
            const double innerRadius = radiusFor(inner, innerShare);
            const ListPlan plan{outer, inner, std::max(outerRadius, innerRadius), innerRadius, conditions.density};
            if (costOf(plan) >= lowestCost) continue;
            best = plan;
            lowestCost = costOf(plan);
        }
    }
    // A look needs the energies, so it falls on the steps that have them anyway if those come often enough.
    constexpr int longestCheckInterval = 100;
    const int longest = warms ? warmingLifetime : longestCheckInterval;
    best.checkInterval = p.nstcalcenergy > 0 ? std::min(p.nstcalcenergy, longest) : longest;
    return best;
}

} // namespace mdmini
