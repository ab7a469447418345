#include "model/constraint_table.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "base/disjoint_sets.h"
#include "base/error.h"
#include "model/networks.h"

namespace mdmini {
namespace {

struct SmallGroup {
    GroupRecipe recipe;
    GroupAtoms members;
};

/// Sorts constraints so that coupled ones are adjacent, and returns each such run.
std::vector<ConstraintSet> splitIntoCoupledSets(std::vector<DistanceConstraint>& constraints, int atomCount) {
    DisjointSets coupled(atomCount);
    for (const DistanceConstraint& c : constraints) coupled.join(c.first, c.second);
    const std::vector<int> parent = std::move(coupled).lowestMembers();
    std::ranges::stable_sort(constraints, {}, [&](const DistanceConstraint& c) { return parent[c.first]; });

    std::vector<ConstraintSet> sets;
    for (auto begin = constraints.begin(); begin != constraints.end();) {
        const auto end = std::find_if(begin, constraints.end(), [&](const DistanceConstraint& c) {
            return parent[c.first] != parent[begin->first];
        });
        sets.emplace_back(begin, end);
        begin = end;
    }
    return sets;
}

bool holds(const DistanceConstraint& c, int atom) { return c.first == atom || c.second == atom; }
int otherEnd(const DistanceConstraint& c, int atom) { return c.first == atom ? c.second : c.first; }

std::optional<SmallGroup> asStar(ConstraintSet set) {
    if (set.size() > 3) return {};
    for (const int centre : {set[0].first, set[0].second}) {
        if (!std::ranges::all_of(set, [&](const DistanceConstraint& c) { return holds(c, centre); })) continue;
        constexpr std::array shapes{GroupShape::Star1, GroupShape::Star2, GroupShape::Star3};
        SmallGroup star{{shapes.at(set.size() - 1), {}, {}}, {{centre}}};
        for (std::size_t k = 0; k < set.size(); ++k) {
            star.members.atoms.at(k + 1) = otherEnd(set[k], centre);
            star.recipe.lengths.at(k) = set[k].length;
        }
        return star;
    }
    return {};
}

std::optional<SmallGroup> asTriangle(ConstraintSet set) {
    if (set.size() != 3) return {};
    const int a = set[0].first, b = set[0].second;
    const DistanceConstraint &fromA = set[holds(set[1], a) ? 1 : 2], &fromB = set[holds(set[1], a) ? 2 : 1];
    if (!holds(fromA, a) || !holds(fromB, b) || otherEnd(fromA, a) != otherEnd(fromB, b)) return {};
    return SmallGroup{{GroupShape::Triangle, {set[0].length, fromA.length, fromB.length}, {}},
                      {{a, b, otherEnd(fromA, a)}}};
}

/// Adds each site of the first level to its water's group, so that the update places it.
void attachWaterSites(std::vector<SmallGroup>& groups, const SiteTable& sites, const Topology& top) {
    std::unordered_map<int, const VirtualSite*> siteOfOxygen;
    for (int k = 0; k < sites.levels[0].end; ++k)
        siteOfOxygen[sites.parents[sites.sites[k].parents.begin].atom] = &sites.sites[k];
    for (SmallGroup& group : groups) {
        const auto found = siteOfOxygen.find(group.members.atoms[0]);
        if (found == siteOfOxygen.end() || group.recipe.shape != GroupShape::Triangle) continue;
        group.recipe.shape = GroupShape::TriangleWithSite;
        group.recipe.siteWeights = {found->second->rule.a, found->second->rule.b};
        group.members.atoms[3] = found->second->atom;
        siteOfOxygen.erase(found);
    }
    if (!siteOfOxygen.empty())
        throw Error("{} has both [ settles ] and other constraints. Remove one of them and rerun gmx grompp.",
                    top.describeAtom(siteOfOxygen.begin()->first));
}

void storeGroups(ConstraintTable& table, std::vector<SmallGroup> groups) {
    std::ranges::stable_sort(groups, {}, [](const SmallGroup& group) { return group.recipe.shape; });
    std::map<GroupRecipe, int> known;
    for (const SmallGroup& group : groups) {
        const auto [entry, isNew] = known.try_emplace(group.recipe, static_cast<int>(table.recipes.size()));
        if (isNew) table.recipes.push_back(group.recipe);
        table.groups.push_back(group.members);
        table.groupRecipe.push_back(entry->second);
    }
}

} // namespace

std::vector<DistanceConstraint> listedConstraints(const RunInput& input) {
    const double lambda = input.parameters.startLambdas()[Lambda::Bonded];
    std::vector<DistanceConstraint> constraints;
    for (const Function function : {Function::Constraint, Function::UnconnectedConstraint})
        input.topology.forEachInteraction(function, [&](const Interaction& c) {
            const auto& lengths = input.topology.sets[c.set].values;
            const Ends<float> ends{static_cast<float>(lengths[0]), static_cast<float>(lengths[1])};
            const bool isPerturbed = input.parameters.freeEnergy && ends[0] != ends[1];
            constraints.push_back(
                {c.atoms[0], c.atoms[1], mix(ends[0], ends[1], lambda), isPerturbed ? ends : Ends<float>{}});
        });
    return constraints;
}

std::vector<DistanceConstraint> waterConstraints(const Topology& top) {
    std::vector<DistanceConstraint> constraints;
    top.forEachInteraction(Function::Settle, [&](const Interaction& w) {
        const auto oh = static_cast<float>(top.sets[w.set].values[0]),
                   hh = static_cast<float>(top.sets[w.set].values[1]);
        constraints.insert(constraints.end(),
                           {{w.atoms[0], w.atoms[1], oh}, {w.atoms[0], w.atoms[2], oh}, {w.atoms[1], w.atoms[2], hh}});
    });
    return constraints;
}

ConstraintTable::ConstraintTable(const RunInput& input, const AtomTable& atoms, const SiteTable& sites,
                                 bool separateMolecules)
    : method{input.parameters.shake, input.parameters.lincsOrder, input.parameters.lincsIterations,
             std::max(static_cast<float>(input.parameters.shakeTolerance), 5e-7F)}, // what single precision can reach
      listed(listedConstraints(input)) {
    const auto cannotMove = [&](const DistanceConstraint& c) {
        return atoms.inverseMass[c.first] + atoms.inverseMass[c.second] == 0;
    };
    std::vector<DistanceConstraint> all = waterConstraints(input.topology);
    all.insert(all.end(), listed.begin(), listed.end());
    std::erase_if(all, cannotMove);
    std::erase_if(listed, cannotMove);

    std::vector<SmallGroup> small;
    std::vector<ConstraintSet> large;
    for (const ConstraintSet set : splitIntoCoupledSets(all, atoms.size())) {
        std::optional<SmallGroup> group = asTriangle(set);
        if (!group) group = asStar(set);
        if (group && std::ranges::none_of(set, &DistanceConstraint::isPerturbed)) small.push_back(*group);
        else large.push_back(set);
    }
    const int solvesPerStep = input.parameters.integrator == mdp::Integrator::Sd ? 2 : 1;
    addNetworks(*this, large, atoms.inverseMass, {solvesPerStep, separateMolecules});

    std::vector<bool> placed(atoms.size());
    for (const DistanceConstraint& c : all) placed[c.first] = placed[c.second] = true;
    for (const VirtualSite& site : sites.sites) placed[site.atom] = true;
    for (int atom = 0; atom < atoms.size(); ++atom)
        if (!placed[atom]) small.push_back({{GroupShape::Single, {}, {}}, {{atom}}});
    attachWaterSites(small, sites, input.topology);
    storeGroups(*this, std::move(small));
}

} // namespace mdmini
