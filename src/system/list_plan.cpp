#include "system/list_plan.h"

#include <limits>
#include <map>

#include "physics/box.h"
#include "system/list_buffer.h"

namespace mdmini {
namespace {

/// The errors of the two lists add up, so they share each tolerance. The estimate has atoms fly straight, which
/// far overstates the error of the long-lived outer list but not of the inner one. So the drift that a run really
/// has is the inner list's, and its small share keeps that as low as users know it from GROMACS.
constexpr double innerShare = 0.2;

ListPlan storedPlan(const RunInput& input) {
    const Parameters& p = input.parameters;
    const int lifetime = std::max(p.nstlist, 1);
    const double radius = std::max(p.rlist, p.cutoff());
    return {lifetime, lifetime, radius, radius, effectiveDensity(input)};
}

} // namespace

double expectedEntries(double radius, double density) {
    // The atoms of a cluster reach about as far as a sphere that is wider by this share of the cluster's edge.
    constexpr double reach = 0.45;
    return density * 4 * pi / 3 * cube(radius + reach * std::cbrt(clusterSize / density)) / 2;
}

ListPlan planSingleUseLists(const RunInput& input) {
    const double radius = input.parameters.cutoff() + 0.001; // beyond the rounding of the search
    return {1, 1, radius, radius, effectiveDensity(input)};
}

ListPlan planLists(const RunInput& input, const AtomTable& atoms, const SiteTable& sites, const ListCosts& costs,
                   int nstlist) {
    const Parameters& p = input.parameters;
    if (p.bufferTolerance <= 0 || bufferTemperature(input, atoms) <= 0) return storedPlan(input);

    const BufferEstimate estimate(input, atoms, sites, clusterSize);
    const ListPlan exact = planSingleUseLists(input);
    std::map<std::pair<int, double>, double> radii;
    const auto radiusFor = [&](int lifetime, double share) {
        const auto [known, isNew] = radii.try_emplace({lifetime, share});
        if (isNew)
            known->second = estimate.radiusFor(lifetime, share * p.bufferTolerance, share * p.bufferPressureTolerance);
        return std::max(exact.outerRadius, known->second);
    };
    const auto cost = [&](const ListPlan& plan) {
        const double outer = expectedEntries(plan.outerRadius, plan.density),
                     clusters = atoms.size() / double{clusterSize};
        const double search = costs.search * outer + costs.searchOverhead / clusters;
        const double prunes = divideUp(plan.outerLifetime, plan.innerLifetime) * costs.prune * outer;
        return expectedEntries(plan.innerRadius, plan.density) + (search + prunes) / plan.outerLifetime;
    };

    // Divisors of the usual output intervals make the steps repeat in few patterns, and so in few graphs.
    std::vector outerLifetimes{1, 2, 5, 10, 20, 25, 50, 100};
    const double longestRadius = 0.9 * longestListRadius(input.box); // leaves room for the box to shrink
    if (nstlist == 1 || (nstlist > 1 && radiusFor(nstlist, 1 - innerShare) <= longestRadius))
        outerLifetimes = {nstlist};
    ListPlan best = exact;
    double lowestCost = std::numeric_limits<double>::infinity();
    for (const int outer : outerLifetimes) {
        const double outerRadius = radiusFor(outer, 1 - innerShare);
        if (outer > 1 && outerRadius > longestRadius) break;
        for (const int lifetime : {2, 4, 5, 7, 9, 10, 13, 17, 20, 25, 50}) {
            const int inner = std::min(lifetime, outer);
            const double innerRadius = radiusFor(inner, innerShare);
            const ListPlan plan{outer, inner, std::max(outerRadius, innerRadius), innerRadius, exact.density};
            if (cost(plan) >= lowestCost) continue;
            best = plan;
            lowestCost = cost(plan);
        }
    }
    return best;
}

} // namespace mdmini
