#include "atoms/update_groups.h"

#include <bit>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "base/disjoint_sets.h"
#include "base/thread_failure.h"

namespace mdmini {
namespace {

template <class T> int sizeOf(const std::vector<T>& items) { return static_cast<int>(items.size()); }

Span shifted(Span span, int by) { return {span.begin + by, span.end + by}; }

/// Returns the atoms of a bonded term, or none if the term only pads a batch.
std::span<const int> atomsOfTerm(const BondedTable& table, int index) {
    const BondedTerm& term = table.terms[index];
    return std::span(term.atoms)
        .first(term.parameters < 0 ? 0 : info(table.batchFunction[index / BondedTable::batchSize]).atoms);
}

/// Returns, for each atom, the lowest atom of its update group.
std::vector<int> findLeaders(const Model& model) {
    DisjointSets sets(model.atoms.size());
    for (const auto& constraints : {waterConstraints(model.input.topology), model.constraints.listed})
        for (const DistanceConstraint& c : constraints) sets.join(c.first, c.second);
    for (const VirtualSite& site : model.sites.sites)
        for (int k = site.parents.begin; k < site.parents.end; ++k) sets.join(site.atom, model.sites.parents[k].atom);
    return std::move(sets).lowestMembers();
}

} // namespace

template <class File> UpdateGroups::Index::Index(int atomCount, File file) : start_(atomCount + 1) {
    file([&](int atom, int item) {
        ++start_[atom];
        itemCount_ = std::max(itemCount_, item + 1);
    });
    std::partial_sum(start_.begin(), start_.end(), start_.begin());
    items_.resize(start_.back());
    file([&](int atom, int item) { items_[--start_[atom]] = item; });
}

std::vector<int> UpdateGroups::Index::itemsOf(std::span<const int> atoms) const {
    constexpr int wordBits = 64;
    std::vector<std::uint64_t> chosen(divideUp(itemCount_, wordBits)); // far quicker than sorting
    for (const int atom : atoms)
        for (int k = start_[atom]; k < start_[atom + 1]; ++k)
            chosen[items_[k] / wordBits] |= std::uint64_t{1} << items_[k] % wordBits;
    std::vector<int> found;
    for (int word = 0; word < sizeOf(chosen); ++word)
        for (std::uint64_t bits = chosen[word]; bits != 0; bits &= bits - 1)
            found.push_back(word * wordBits + std::countr_zero(bits));
    return found;
}

UpdateGroups::UpdateGroups(const Model& model)
    : model_(model), leader_(findLeaders(model)), local_(model.atoms.size(), -1) {
    const ConstraintTable& c = model.constraints;
    const auto byAtom = [&](const auto& items, auto atomOf) {
        return Index(model.atoms.size(), [&](auto add) {
            for (int item = 0; item < sizeOf(items); ++item) add(atomOf(items[item]), item);
        });
    };
    sites_ = byAtom(model.sites.sites, [](const VirtualSite& site) { return site.atom; });
    groups_ = byAtom(c.groups, [](const GroupAtoms& group) { return group.atoms[0]; });
    networks_ = byAtom(c.networks, [&](const Network& net) { return c.members[net.members.begin].atom; });
    listed_ = byAtom(c.listed, [](const DistanceConstraint& constraint) { return constraint.first; });
    const auto byAnyAtom = [&](const BondedTable& table) {
        return Index(model.atoms.size(), [&](auto add) {
            for (int term = 0; term < sizeOf(table.terms); ++term)
                for (const int atom : atomsOfTerm(table, term)) add(atom, term);
        });
    };
    terms_ = byAnyAtom(model.bonded);
    perturbedTerms_ = byAnyAtom(model.perturbed);
}

void UpdateGroups::number(std::span<const int> atoms, int first) {
    for (const int atom : atoms) local_[atom] = first++;
}

void UpdateGroups::forget(std::span<const int> atoms) {
    for (const int atom : atoms) local_[atom] = -1;
}

std::vector<int> UpdateGroups::missingPartners(std::span<const int> home, std::span<const int> halo) {
    number(home, 0);
    number(halo, 0);
    std::vector<int> missing;
    for (const auto& [index, table] : {std::pair{&terms_, &model_.bonded}, {&perturbedTerms_, &model_.perturbed}})
        for (const int term : index->itemsOf(home))
            for (const int atom : atomsOfTerm(*table, term))
                if (std::exchange(local_[atom], 0) < 0) missing.push_back(atom);
    for (const std::span<const int> atoms : {home, halo, std::span<const int>(missing)}) forget(atoms);
    return missing;
}

Domain UpdateGroups::domainOf(std::vector<int> atoms, int homeCount) {
    const std::span<const int> home = std::span(atoms).first(homeCount);
    number(atoms, 0);
    Domain domain;
    domain.homeCount = homeCount;
    ThreadFailure failure;
#pragma omp parallel sections
    {
#pragma omp section
        failure.guard([&] { domain.atoms = atomsOf(atoms, homeCount); });
#pragma omp section
        failure.guard([&] {
            domain.bonded = termsOf(model_.bonded, terms_.itemsOf(home));
            domain.perturbed = termsOf(model_.perturbed, perturbedTerms_.itemsOf(home));
        });
#pragma omp section
        failure.guard([&] { domain.sites = sitesOf(home); });
#pragma omp section
        failure.guard([&] { domain.constraints = constraintsOf(home); });
    }
    failure.rethrow();
    forget(atoms);
    domain.globalIndex = std::move(atoms);
    return domain;
}

AtomTable UpdateGroups::atomsOf(std::span<const int> atoms, int homeCount) const {
    const AtomTable& all = model_.atoms;
    AtomTable table;
    for (const int atom : atoms) {
        if (const PerturbedAtom* perturbed = all.findPerturbed(atom))
            table.perturbed.emplace_back(*perturbed).atom = table.size();
        table.mass.push_back(all.mass[atom]);
        table.charge.push_back(all.charge[atom]);
        table.inverseMass.push_back(all.inverseMass[atom]);
        table.type.push_back(all.type[atom]);
        table.traits.push_back(all.traits[atom]);
    }
    for (const int atom : atoms.first(homeCount)) { // only home atoms have pair lists
        for (int k = all.exclusionStart[atom]; k < all.exclusionStart[atom + 1]; ++k)
            if (const int other = local_[all.exclusions[k]]; other >= 0) table.exclusions.push_back(other);
        std::sort(table.exclusions.begin() + table.exclusionStart.back(), table.exclusions.end());
        table.exclusionStart.push_back(sizeOf(table.exclusions));
    }
    return table;
}

BondedTable UpdateGroups::termsOf(const BondedTable& all, const std::vector<int>& chosen) const {
    BondedTable table;
    std::unordered_map<int, int> stored; // where a parameter set starts in the two pools
    Function current{};
    for (const int index : chosen) {
        if (const Function function = all.batchFunction[index / BondedTable::batchSize]; function != current)
            table.finishBatches(std::exchange(current, function));
        BondedTerm term = all.terms[index];
        for (std::size_t k = 0; k < atomsOfTerm(all, index).size(); ++k) term.atoms.at(k) = local_[term.atoms.at(k)];
        const auto [entry, isNew] = stored.try_emplace(term.parameters, sizeOf(table.pool));
        if (isNew)
            table.pool.insert(table.pool.end(), all.pool.begin() + term.parameters,
                              all.pool.begin() + *std::ranges::upper_bound(all.setStarts, term.parameters));
        term.parameters = entry->second;
        table.terms.push_back(term);
    }
    table.finishBatches(current);
    return table;
}

SiteTable UpdateGroups::sitesOf(std::span<const int> home) const {
    const SiteTable& all = model_.sites;
    const std::vector<int> chosen = sites_.itemsOf(home);
    SiteTable table;
    for (const int index : chosen) {
        VirtualSite site = all.sites[index];
        const int first = sizeOf(table.parents);
        for (int k = site.parents.begin; k < site.parents.end; ++k)
            table.parents.push_back({local_[all.parents[k].atom], all.parents[k].weight});
        site.atom = local_[site.atom];
        site.parents = {first, sizeOf(table.parents)};
        table.sites.push_back(site);
    }
    const auto countBelow = [&](int index) {
        return static_cast<int>(std::ranges::lower_bound(chosen, index) - chosen.begin());
    };
    for (const Span level : all.levels) table.levels.push_back({countBelow(level.begin), countBelow(level.end)});
    return table;
}

ConstraintTable UpdateGroups::constraintsOf(std::span<const int> home) const {
    const ConstraintTable& all = model_.constraints;
    ConstraintTable table;
    table.method = all.method;
    table.recipes = all.recipes;
    for (const int index : groups_.itemsOf(home)) {
        GroupAtoms group = all.groups[index];
        for (int& atom : group.atoms) atom = local_[atom]; // the unused places get any number
        table.groups.push_back(group);
        table.groupRecipe.push_back(all.groupRecipe[index]);
    }
    for (const int index : networks_.itemsOf(home)) copyNetwork(all.networks[index], table);
    for (const int index : listed_.itemsOf(home)) {
        const DistanceConstraint& c = all.listed[index];
        table.listed.push_back({local_[c.first], local_[c.second], c.length, c.ends});
    }
    return table;
}

/// A network's entries are consecutive in every array, so all its indices move by fixed amounts.
void UpdateGroups::copyNetwork(const Network& net, ConstraintTable& to) const {
    const ConstraintTable& all = model_.constraints;
    const int memberShift = sizeOf(to.members) - net.members.begin, linkShift = sizeOf(to.links) - net.links.begin;
    to.networks.push_back({shifted(net.members, memberShift), shifted(net.links, linkShift),
                           shifted(net.colours, sizeOf(to.colours) - net.colours.begin), net.hasTriangles});
    for (int k = net.colours.begin; k < net.colours.end; ++k) to.colours.push_back(shifted(all.colours[k], linkShift));
    for (int m = net.members.begin; m < net.members.end; ++m) {
        const NetworkMember& member = all.members[m];
        to.members.push_back({local_[member.atom], member.inverseMass,
                              shifted(member.ends, sizeOf(to.ends) - member.ends.begin), member.borrowed});
        for (int k = member.ends.begin; k < member.ends.end; ++k)
            to.ends.push_back({all.ends[k].link + linkShift, all.ends[k].sign});
    }
    for (int c = net.links.begin; c < net.links.end; ++c) {
        const NetworkLink& link = all.links[c];
        to.linkLengths.push_back(all.linkLengths[c]);
        to.links.push_back({link.head + memberShift, link.tail + memberShift, link.length, link.scale,
                            shifted(link.couplings, sizeOf(to.couplings) - link.couplings.begin)});
        for (int k = link.couplings.begin; k < link.couplings.end; ++k)
            to.couplings.push_back(
                {all.couplings[k].link + linkShift, all.couplings[k].massFactor, all.couplings[k].inTriangle});
    }
}

} // namespace mdmini
