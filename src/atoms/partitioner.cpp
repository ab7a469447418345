#include "atoms/partitioner.h"

#include <limits>

#include "atoms/boundaries.h"
#include "atoms/halo.h"

namespace mdmini {
namespace {

/// Replaces each index by `valueOf(index)`.
template <class ValueOf> auto lookUp(const PerRank<int>& indices, ValueOf valueOf) {
    PerRank<decltype(valueOf(0))> values(indices.size());
    for (std::size_t rank = 0; rank < indices.size(); ++rank)
        for (const int index : indices[rank]) values[rank].push_back(valueOf(index));
    return values;
}

/// Returns a speed, in nm/ps, that even the lightest molecule exceeds with a probability of only 1e-10.
double topSpeed(const Model& model) {
    const RunInput& input = model.input;
    double twiceKinetic = 0, lightest = HUGE_VAL;
    for (std::size_t a = 0; a < input.v.size(); ++a) twiceKinetic += model.atoms.mass[a] * norm2(input.v[a]);
    double kT = twiceKinetic / std::max(input.parameters.degreesOfFreedom(), 1.0);
    for (const TemperatureGroup& group : input.parameters.temperatureGroups) {
        kT = std::max(kT, boltzmann * group.refT);
        for (const AnnealingPoint& point : group.annealingPoints) kT = std::max(kT, boltzmann * point.temperature);
    }
    for (const MoleculeBlock& block : input.topology.blocks) {
        double mass = 0;
        for (const Atom& atom : input.topology.moleculeTypes[block.type].atoms) mass += atom.mass;
        if (mass > 0 && block.count > 0) lightest = std::min(lightest, mass);
    }
    return 7 * std::sqrt(kT / lightest);
}

} // namespace

Margins::Margins(const Model& model, const ListPlan& plan, double slack)
    : halo(slack), reach(plan.outerRadius + slack) {
    // Unlike a pair at the cut-off, a charge must never be missed, so this is far more than any sound atom
    // travels in the lifetime of a list. The list's buffer tells how fast a liquid moves; a gas flies straight.
    const Parameters& p = model.input.parameters;
    const double flight =
        0.4 + std::max(2 * (plan.outerRadius - p.cutoff()), topSpeed(model) * plan.outerLifetime * p.dt);
    mesh = slack / 2 + flight;
}

Partitioner::Partitioner(const Model& model, Ranks& ranks, const Layout& layout, const Margins& margins, bool balances)
    : model_(model), ranks_(ranks), layout_(layout), margins_(margins), balances_(balances), groups_(model) {}

std::vector<Migrant> Partitioner::initialAtoms() const {
    const Span own = evenShare(model_.atoms.size(), ranks_.index(), ranks_.size());
    std::vector<Migrant> atoms;
    for (int atom = own.begin; atom < model_.atoms.size(); ++atom)
        if (own.contains(groups_.leaderOf(atom))) atoms.push_back({atom, model_.input.x[atom], model_.input.v[atom]});
    std::ranges::stable_sort(atoms, {}, [&](const Migrant& m) { return groups_.leaderOf(m.atom); });
    return atoms;
}

std::vector<Migrant> Partitioner::migrate(const std::vector<Migrant>& atoms, const Box& box, double weight) {
    const auto leads = [&](const Migrant& m) { return groups_.leaderOf(m.atom) == m.atom; };
    std::vector<WeightedPoint> groups;
    for (const Migrant& m : atoms) {
        if (leads(m)) groups.push_back({elementwise(box.wrap(m.x), diagonalOf(box.inverse)), 0});
        groups.back().weight += weight;
    }
    const std::vector<int> domains = findDomains(ranks_, layout_.grid(), groups, balances_);
    PerRank<Migrant> leaving(ranks_.size());
    int group = -1;
    for (const Migrant& m : atoms) leaving[domains[group += leads(m) ? 1 : 0]].push_back(m);

    // Each rank's list is in the order of the topology; merging them keeps a molecule's atoms together in memory.
    std::vector<Migrant> home;
    for (const std::vector<Migrant>& arrived : ranks_.swapLists(leaving)) {
        const auto middle = home.insert(home.end(), arrived.begin(), arrived.end());
        std::inplace_merge(home.begin(), middle, home.end(), [&](const Migrant& a, const Migrant& b) {
            return groups_.leaderOf(a.atom) < groups_.leaderOf(b.atom);
        });
    }
    return home;
}

PerRank<int> Partitioner::findHalos(const std::vector<Migrant>& home, const std::vector<int>& ids, const Box& box) {
    constexpr float smallGroup = 0.3F; // nm from its leader
    std::vector<Vec3> points;
    std::vector<bool> isCore;
    Vec3 leader{};
    for (const Migrant& m : home) {
        if (groups_.leaderOf(m.atom) == m.atom) leader = box.wrap(m.x);
        const Vec3 arm = box.nearImage(m.x - leader);
        isCore.push_back(norm2(arm) < square(smallGroup));
        points.push_back(isCore.back() ? leader + arm : box.wrap(m.x));
    }
    const PerRank<Region> regions = ranks_.gatherLists(enclose(points, isCore));
    PerRank<int> sent(ranks_.size());
    for (int rank = 0; rank < ranks_.size(); ++rank)
        if (rank != ranks_.index())
            sent[rank] = pointsNear(points, regions[ranks_.index()], regions[rank], box.vectors,
                                    static_cast<float>(margins_.reach));

    // A bonded term may reach further, as a restraint between molecules does. Its atoms are asked for by number.
    const std::vector<int> halo = joined(ranks_.swapLists(lookUp(sent, [&](int k) { return ids[k]; })));
    const PerRank<int> wanted = ranks_.gatherLists(groups_.missingPartners(ids, halo));
    const auto place = [&](int atom) { return std::pair(groups_.leaderOf(atom), atom); };
    for (int rank = 0; rank < ranks_.size(); ++rank)
        for (const int atom : wanted[rank])
            if (const auto found = std::ranges::lower_bound(ids, place(atom), {}, place);
                found != ids.end() && *found == atom)
                sent[rank].push_back(static_cast<int>(found - ids.begin()));
    return sent;
}

PerRank<int> Partitioner::findPmeAtoms(const std::vector<Migrant>& home, const Box& box) const {
    PerRank<int> sent(ranks_.size());
    if (model_.nonbonded.meshes.empty()) return sent;
    const PmeSettings& settings = model_.nonbonded.meshes.front();
    const int planes = settings.size.x;
    const auto margin = static_cast<int>(std::ceil(margins_.mesh * planes * norm(transpose(box.inverse).x)));
    std::vector<int> planeOf;
    planeOf.reserve(home.size());
    for (const Migrant& m : home) planeOf.push_back(MeshPoint(m.x, box, settings.size).cell.x);
    for (int rank = layout_.pmeRanks().begin; rank < layout_.pmeRanks().end; ++rank) {
        const Span slab = layout_.pmePart(settings, rank).planes,
                   near{slab.begin - (settings.order - 1) - margin, slab.end + margin};
        for (int k = 0; k < std::ssize(home); ++k)
            if (near.contains(planeOf[k]) || near.contains(planeOf[k] - planes) || near.contains(planeOf[k] + planes))
                sent[rank].push_back(k);
    }
    return sent;
}

Partition Partitioner::partition(const std::vector<Migrant>& atoms, const DMat3& boxVectors, double weight) {
    const Box box = Box::from(boxVectors);
    std::vector<Migrant> local = migrate(atoms, box, weight);
    const auto homeCount = static_cast<int>(local.size());
    std::vector<int> ids(homeCount);
    std::ranges::transform(local, ids.begin(), &Migrant::atom);

    const PerRank<int> haloSent = findHalos(local, ids, box), pmeSent = findPmeAtoms(local, box);
    const PerRank<Migrant> halo = ranks_.swapLists(lookUp(haloSent, [&](int k) { return local[k]; }));
    const PerRank<int> pmeKeys = ranks_.swapLists(
        lookUp(pmeSent, [&](int k) { return model_.atoms.perturbed.empty() ? model_.atoms.type[ids[k]] : ids[k]; }));
    for (const Migrant& m : joined(halo)) {
        local.push_back(m);
        ids.push_back(m.atom);
    }

    Domain domain = groups_.domainOf(std::move(ids), homeCount);
    for (const Migrant& m : local) {
        domain.x.push_back(m.x);
        domain.v.push_back(m.v);
    }
    return {std::move(domain),
            {joined(haloSent), {sizesOf(haloSent), sizesOf(halo), sizeof(Float4)}},
            {joined(pmeSent), {sizesOf(pmeSent), sizesOf(pmeKeys), sizeof(Float4)}},
            joined(pmeKeys)};
}

} // namespace mdmini
