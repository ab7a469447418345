#include "model/bonded_table.h"

#include <map>

#include "base/error.h"
#include "model/nonbonded.h"

namespace mdmini {
namespace {

using Values = std::vector<double>;

/// Returns the parameters of bonded::correctionMap for one CMAP grid.
Values correctionMapValues(const Topology& top, int index) {
    const double spacing = 360.0 / top.cmapSide; // the file has derivatives per degree
    const std::array<double, 4> scale{1, spacing, spacing, square(spacing)};
    Values values{static_cast<double>(top.cmapSide)};
    const Values& map = top.cmaps[index];
    for (std::size_t k = 0; k < map.size(); ++k) values.push_back(map[k] * scale[k % 4]);
    return values;
}

/// Returns the axes that count for a flat-bottomed restraint, whose geometry is a sphere, cylinder or layer.
DVec3 flatBottomAxes(int geometry) {
    constexpr std::array<DVec3, 8> axes{
        {{1, 1, 1}, {1, 1, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}}};
    if (geometry < 1 || geometry > std::ssize(axes))
        throw Error("A flat-bottomed restraint has the unknown geometry {}. Correct the topology and rerun gmx grompp.",
                    geometry);
    return axes.at(geometry - 1);
}

/// Returns a parameter set in the order of physics/bonded.h. Most sets already start with their values in that order.
Values formulaValues(const RunInput& input, Function function, int set) {
    const Topology& top = input.topology;
    const auto& v = top.sets[set].values;
    const double coulomb = coulombScale(input.parameters);
    switch (function) {
    case Function::ProperDihedral:
    case Function::PeriodicImproper:
    case Function::AngleRestraint:
    case Function::AngleRestraintZ: return {v[0], v[1], v[4]};
    case Function::Cmap: return correctionMapValues(top, static_cast<int>(v[0]));
    case Function::Pair: return {v[0], v[1], coulomb * top.fudgeQq, 0};
    case Function::ChargedPair: return {v[3], v[4], 0, coulomb * v[0] * v[1] * v[2]};
    case Function::PositionRestraint: return {v[3], v[4], v[5]};
    case Function::FlatBottomRestraint: {
        const DVec3 axes = flatBottomAxes(static_cast<int>(v[0]));
        return {axes.x, axes.y, axes.z, v[4], v[5]};
    }
    default: return {v.begin(), v.begin() + 6};
    }
}

/// Finds the stored reference positions of restrained atoms.
class References {
public:
    References(const RunInput& input, const AtomTable& atoms) : input_(input), atoms_(atoms) {
        int first = 0;
        for (const MoleculeBlock& block : input.topology.blocks) {
            blockAt_[first] = &block;
            first += block.count * static_cast<int>(input.topology.moleculeTypes[block.type].atoms.size());
        }
    }

    /// Returns the fixed part of the atom's reference in nm, and then the part that scales, in box fractions.
    Values of(int atom) const {
        const auto& [first, block] = *std::prev(blockAt_.upper_bound(atom));
        if (block->restraintPositions.empty())
            throw Error("{} is restrained but has no reference position. Rerun gmx grompp with -r.",
                        input_.topology.describeAtom(atom));
        const DVec3 p = block->restraintPositions[atom - first];
        if (input_.parameters.refcoordScaling == mdp::RefcoordScaling::All) return {0, 0, 0, p.x, p.y, p.z};
        const DVec3 centre = input_.parameters.refcoordScaling == mdp::RefcoordScaling::Com ? centreFor(atom) : DVec3{};
        return {p.x, p.y, p.z, centre.x, centre.y, centre.z};
    }

private:
    DVec3 centreFor(int atom) const {
        const std::vector<DVec3>& centres = input_.parameters.posresCom;
        constexpr int firstVersionWithGroups = 135;
        const std::size_t group = input_.formatVersion >= firstVersionWithGroups ? atoms_.traits[atom].comGroup : 0;
        return group < centres.size() ? centres[group] : DVec3{};
    }

    const RunInput& input_;
    const AtomTable& atoms_;
    std::map<int, const MoleculeBlock*> blockAt_; // by first atom
};

bool exertsForce(Function function) {
    return isBonded(function) && function != Function::Connection &&
           (function < Function::Gb12 || function > Function::Gb14);
}

} // namespace

BondedTable::BondedTable(const RunInput& input, const AtomTable& atoms) {
    const References references(input, atoms);
    const auto store = [&](const Values& values) {
        setStarts.push_back(static_cast<int>(pool.size()));
        for (const double value : values) pool.push_back(static_cast<float>(value));
        return setStarts.back();
    };
    std::vector<int> stored(input.topology.sets.size(), -1);
    // The costly formulas come late in the numbering, and should start first.
    for (int id = functionCount - 1; id >= 0; --id) {
        const auto function = static_cast<Function>(id);
        if (!exertsForce(function)) continue;
        input.topology.forEachInteraction(function, [&](const Interaction& entry) {
            if (info(function).atoms == 1) {
                Values values = references.of(entry.atoms[0]);
                std::ranges::copy(formulaValues(input, function, entry.set), std::back_inserter(values));
                terms.push_back({store(values), entry.atoms});
                return;
            }
            if (stored[entry.set] < 0) stored[entry.set] = store(formulaValues(input, function, entry.set));
            terms.push_back({stored[entry.set], entry.atoms});
        });
        finishBatches(function);
    }
    setStarts.push_back(static_cast<int>(pool.size()));
}

void BondedTable::finishBatches(Function function) {
    terms.resize(roundUp(static_cast<int>(terms.size()), batchSize), {-1, {}});
    batchFunction.resize(terms.size() / batchSize, function);
}

} // namespace mdmini
