#include "model/list_plan.h"

#include <limits>
#include <map>

namespace mdmini {
namespace {

/// The errors of the two lists add up, so each gets a share of the tolerances. The estimate has atoms fly straight,
/// which far overstates the error of the long-lived outer list but not of the inner one. So the energy drift that a run
/// really has is the inner list's: mostly pairs of hydrogens, which move fastest and repel each other. With a share of
/// 0.2, that adds 1e-4 kJ/mol/ps for each atom in water, and with this one too little to measure.
struct Share {
    double drift, pressure;
};
constexpr Share innerShare{0.03, 0.2}, outerShare{1 - innerShare.drift, 1 - innerShare.pressure};

/// Each entry of an outer list counts as this much work, so that of two plans of about one speed the smaller wins.
constexpr double memoryCost = 0.02;

/// A system that may warm up quickly gets the lifetime that mdrun keeps without a thermostat, and radii for a higher
/// temperature than it has.
constexpr int warmingLifetime = 10;
constexpr double warmingFactor = 1.5;

/// With a short Coulomb cut-off, the two radii share the tolerance. The Coulomb error is by far the larger.
constexpr double coulombShare = 0.8;

/// Energy groups take their pairs from the outer list, out to the input's own Coulomb cut-off.
bool needsFarCharges(const Parameters& p) { return p.energyGroupCount > 1; }

struct Radii {
    double all, coulomb;
};

/// Returns the radii for a list that gets this `share` of the tolerances.
Radii findRadii(const BufferEstimate& estimate, const Model& model, BufferEstimate::Fluid fluid, int lifetime,
                Share share) {
    const Parameters& p = model.input.parameters;
    const double drift = share.drift * p.bufferTolerance, pressure = share.pressure * p.bufferPressureTolerance;
    // The flow of a deforming box brings pairs closer too.
    const DMat3 flow = invertBox(model.input.box) * p.deform;
    const double strain = lifetime * p.dt * std::sqrt(norm2(flow.x) + norm2(flow.y) + norm2(flow.z));
    if (model.nonbonded.coulombShortfall == 0)
        return {(1 + strain) * estimate.radiusFor(fluid, lifetime, drift, pressure), HUGE_VAL};
    const double coulomb = estimate.coulombRadiusFor(fluid, lifetime, coulombShare * drift) + 0.001; // beyond rounding
    const double all = std::max(estimate.radiusFor(fluid, lifetime, (1 - coulombShare) * drift, pressure), coulomb);
    return {(1 + strain) * all, (1 + strain) * coulomb};
}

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
    const double shortfall = model.nonbonded.coulombShortfall;
    return {lifetime, lifetime, radius, radius, model.startDensity, 0, needsFarCharges(p) ? 0 : shortfall, shortfall};
}

ListPlan planSingleUseLists(const Model& model) {
    const double radius = model.input.parameters.cutoff() + 0.001; // beyond the rounding of the search
    return {1, 1, radius, radius, model.startDensity};
}

/// Returns the cost per cluster and step, in units of the pair kernel's time for one list entry.
double ListPlanner::costOf(const ListPlan& plan) const {
    // Where there is a shortfall, about two thirds of the atoms have no Lennard-Jones.
    const auto entries = [&](double radius, double shortfall) {
        return (expectedEntries(radius, plan.density) + 2 * expectedEntries(radius - shortfall, plan.density)) / 3;
    };
    const double outer = entries(plan.outerRadius, plan.outerShortfall),
                 clusters = model_.atoms.size() / double{clusterSize};
    const double search =
        costs_.search * expectedEntries(plan.outerRadius, plan.density) + costs_.searchOverhead / clusters;
    const double prunes =
        divideUp(plan.outerLifetime, plan.innerLifetime) * (costs_.prune * outer + costs_.pruneOverhead / clusters);
    return entries(plan.innerRadius, plan.innerShortfall) + (search + prunes) / plan.outerLifetime +
           memoryCost * expectedEntries(plan.outerRadius, plan.density);
}

ListPlan ListPlanner::plan(const ListConditions& conditions) const {
    const Parameters& p = model_.input.parameters;
    const bool warms = conditions.mayWarmUp;
    const BufferEstimate::Fluid fluid{(warms ? warmingFactor : 1) * conditions.temperature, conditions.density};
    const double longestRadius = 0.9 * conditions.longestRadius; // leaves room for the box to shrink
    ListPlan best = planSingleUseLists(model_);
    // Atoms at rest give the estimate nothing to go by. grompp has then stored a radius with a margin.
    const double shortestRadius = std::max(best.outerRadius, warms ? std::min(p.rlist, longestRadius) : 0);
    std::map<std::pair<int, double>, Radii> known;
    const auto radiiFor = [&](int lifetime, Share share) {
        const auto [entry, isNew] = known.try_emplace({lifetime, share.drift});
        if (isNew) entry->second = findRadii(estimate_, model_, fluid, lifetime, share);
        return Radii{std::max(shortestRadius, entry->second.all),
                     entry->second.coulomb + (warms ? shortestRadius - p.cutoff() : 0)};
    };

    // Divisors of the usual output intervals make the steps repeat in few patterns, and so in few graphs.
    std::vector outerLifetimes{1, 2, 5, 10, 20, 25, 50, 100};
    std::erase_if(outerLifetimes, [&](int lifetime) { return warms && lifetime > warmingLifetime; });
    if (nstlist_ == 1 || (nstlist_ > 1 && radiiFor(nstlist_, outerShare).all <= longestRadius))
        outerLifetimes = {nstlist_};
    double lowestCost = std::numeric_limits<double>::infinity();
    for (const int outer : outerLifetimes) {
        const Radii far = radiiFor(outer, outerShare);
        if (outer > 1 && far.all > longestRadius) break;
        for (const int lifetime : {2, 4, 5, 7, 9, 10, 13, 17, 20, 25, 50}) {
            const int inner = std::min(lifetime, outer);
            const Radii near = radiiFor(inner, innerShare);
            ListPlan plan{outer, inner, std::max(far.all, near.all), near.all, conditions.density};
            if (!needsFarCharges(p))
                plan.outerShortfall = std::max(plan.outerRadius - std::max(far.coulomb, near.coulomb), 0.0);
            plan.innerShortfall = std::max(near.all - near.coulomb, 0.0);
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
