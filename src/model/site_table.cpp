#include "model/site_table.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"

namespace mdmini {
namespace {

SiteRule ruleOf(Function function, const ParameterSet& set) {
    const auto a = static_cast<float>(set.values[0]), b = static_cast<float>(set.values[1]),
               c = static_cast<float>(set.values[2]);
    switch (function) {
    case Function::Site2: return {SiteShape::Linear, a, 0, 0};
    case Function::Site2Fd: return {SiteShape::AlongBond, a, 0, 0};
    case Function::Site3: return {SiteShape::Linear, a, b, 0};
    case Function::Site3Fd: return {SiteShape::FixedDistance, a, 0, b};
    case Function::Site3Fad: return {SiteShape::FixedAngle, a, b, 0};
    case Function::Site3Out: return {SiteShape::OutOfPlane, a, b, c};
    case Function::Site4Fd: return {SiteShape::FixedDistance, a, b, c};
    case Function::Site4Fdn: return {SiteShape::AlongNormal, a, b, c};
    default: return {SiteShape::Linear, 0, 0, 0}; // on top of its one parent
    }
}

void collectSites(SiteTable& table, const Topology& top, Function function) {
    top.forEachInteraction(function, [&](const Interaction& entry) {
        const bool isMean = function == Function::SiteN; // stored as one entry for each parent
        const auto next = static_cast<int>(table.parents.size());
        if (!isMean || table.sites.empty() || table.sites.back().atom != entry.atoms[0])
            table.sites.push_back({entry.atoms[0], {next, next}, isMean, ruleOf(function, top.sets[entry.set])});
        for (int k = 1; k < info(function).atoms; ++k)
            table.parents.push_back({entry.atoms[k], static_cast<float>(top.sets[entry.set].values[1])});
        table.sites.back().parents.end = static_cast<int>(table.parents.size());
    });
}

/// Returns the level of each site, by its atom. It is 0 for the one linear site that a rigid water carries.
std::vector<int> findLevels(const SiteTable& table, const Topology& top) {
    std::vector<int> level(top.atomCount, 0);
    for (const VirtualSite& site : table.sites) level[site.atom] = 1;
    for (bool changed = true; changed;) {
        changed = false;
        for (const VirtualSite& site : table.sites) {
            for (int k = site.parents.begin; k < site.parents.end; ++k) {
                if (level[site.atom] > level[table.parents[k].atom]) continue;
                level[site.atom] = level[table.parents[k].atom] + 1;
                changed = true;
            }
            constexpr int deepest = 100;
            if (level[site.atom] > deepest)
                throw Error("The virtual site {} is built from itself. Correct the topology and rerun gmx grompp.",
                            top.describeAtom(site.atom));
        }
    }

    std::unordered_map<int, std::array<int, 2>> hydrogensOf;
    top.forEachInteraction(Function::Settle, [&](const Interaction& w) {
        hydrogensOf[w.atoms[0]] = {w.atoms[1], w.atoms[2]};
    });
    for (const VirtualSite& site : table.sites) {
        if (site.isMean || site.rule.shape != SiteShape::Linear || site.parents.size() != 3) continue;
        const SiteParent* parent = &table.parents[site.parents.begin];
        const auto water = hydrogensOf.find(parent[0].atom);
        if (water == hydrogensOf.end() || water->second != std::array{parent[1].atom, parent[2].atom}) continue;
        const AtomGroups& freeze = top.groups(GroupKind::Freeze);
        if (!freeze.ofAtom.empty()) continue; // a water with frozen atoms may not move as one group
        level[site.atom] = 0;
        hydrogensOf.erase(water);
    }
    return level;
}

} // namespace

SiteTable::SiteTable(const Topology& top) : levels{{0, 0}} {
    for (int id = 0; id < functionCount; ++id)
        if (isVirtualSite(static_cast<Function>(id))) collectSites(*this, top, static_cast<Function>(id));
    if (sites.empty()) return;

    const std::vector<int> level = findLevels(*this, top);
    std::ranges::stable_sort(sites, {}, [&](const VirtualSite& site) { return level[site.atom]; });
    for (int k = 0; k < std::ssize(sites); ++k) {
        const bool opensLevel = level[sites[k].atom] != (k > 0 ? level[sites[k - 1].atom] : 0);
        if (opensLevel) levels.push_back({k, k});
        levels.back().end = k + 1;
    }
}

} // namespace mdmini
