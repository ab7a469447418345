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

/// Returns the parameters of bonded::tabulated.
Values tableValues(const RunInput& input, const ParameterSet& set) {
    const auto table = input.tables.find(tableOf(set));
    if (table == input.tables.end()) throw Error("A tabulated term has no table. Name its file with -tableb.");
    const BondedCurve& curve = table->second;
    Values values{curve.first, 1 / curve.spacing, static_cast<double>(curve.points.size() - 1)};
    for (const BondedCurve::Point& point : curve.points)
        values.insert(values.end(), {set.values[0] * point.energy, set.values[0] * point.slope});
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
Values formulaValues(const RunInput& input, Function function, const ParameterSet& set) {
    const Topology& top = input.topology;
    const auto& v = set.values;
    const double coulomb = coulombScale(input.parameters);
    switch (function) {
    case Function::ProperDihedral:
    case Function::PeriodicImproper:
    case Function::AngleRestraint:
    case Function::AngleRestraintZ: return {v[0], v[1], v[4]};
    case Function::TabulatedBond:
    case Function::TabulatedPotential:
    case Function::TabulatedAngle:
    case Function::TabulatedDihedral: return tableValues(input, set);
    case Function::Cmap: return correctionMapValues(top, static_cast<int>(v[0]));
    case Function::Pair: return {v[0], v[1], coulomb * top.fudgeQq, 0};
    case Function::ChargedPair: return {v[3], v[4], 0, coulomb * v[0] * v[1] * v[2]};
    case Function::NonbondedPair: return {v[2], v[3], 0, coulomb * v[0] * v[1]};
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
    Values of(int atom, int state) const {
        const auto& [first, block] = *std::prev(blockAt_.upper_bound(atom));
        if (block->restraintPositions.at(state).empty()) state = 0;
        const std::vector<DVec3>& positions = block->restraintPositions.at(state);
        if (positions.empty())
            throw Error("{} is restrained but has no reference position. Rerun gmx grompp with -r.",
                        input_.topology.describeAtom(atom));
        const DVec3 p = positions[atom - first];
        const bool hasWalls = input_.parameters.pbc == mdp::Pbc::Xy; // Nothing scales along z between walls.
        if (input_.parameters.refcoordScaling == mdp::RefcoordScaling::All)
            return {0, 0, hasWalls ? p.z : 0, p.x, p.y, hasWalls ? 0 : p.z};
        const DVec3 centre =
            input_.parameters.refcoordScaling == mdp::RefcoordScaling::Com ? centreFor(atom, state) : DVec3{};
        return {p.x, p.y, p.z, centre.x, centre.y, hasWalls ? 0 : centre.z};
    }

private:
    DVec3 centreFor(int atom, int state) const {
        const std::vector<DVec3>& centres = input_.parameters.posresCom.at(state);
        constexpr int firstVersionWithGroups = 135;
        const std::size_t group = input_.formatVersion >= firstVersionWithGroups ? atoms_.traits[atom].comGroup : 0;
        return group < centres.size() ? centres[group] : DVec3{};
    }

    const RunInput& input_;
    const AtomTable& atoms_;
    std::map<int, const MoleculeBlock*> blockAt_; // by first atom
};

/// Distance restraints are a force term, since one of them may have any number of atoms.
bool belongsInTable(Function function) {
    return isBonded(function) && function != Function::Connection && function != Function::DistanceRestraint &&
           (function < Function::Gb12 || function > Function::Gb14);
}

/// Works out the parameters of a term in either state.
class TermParameters {
public:
    TermParameters(const RunInput& input, const AtomTable& atoms)
        : input_(input), atoms_(atoms), references_(input, atoms) {}

    bool isPerturbed(Function function, const Interaction& entry) const {
        if (!input_.parameters.freeEnergy) return false;
        if (input_.topology.sets[entry.set].isPerturbed()) return true;
        if (function == Function::PositionRestraint) return plain(function, entry, 0) != plain(function, entry, 1);
        return function == Function::Pair &&
               (atoms_.findPerturbed(entry.atoms[0]) != nullptr || atoms_.findPerturbed(entry.atoms[1]) != nullptr);
    }

    Values plain(Function function, const Interaction& entry, int state = 0) const {
        Values values = info(function).atoms == 1 ? references_.of(entry.atoms[0], state) : Values{};
        std::ranges::copy(formulaValues(input_, function, input_.topology.sets[entry.set].inState(state)),
                          std::back_inserter(values));
        return values;
    }

    Values perturbed(Function function, const Interaction& entry) const {
        Values both;
        for (const int state : {0, 1}) {
            Values values = plain(function, entry, state);
            if (function == Function::Pair)
                values[2] *=
                    double{atoms_.endsOf(entry.atoms[0]).charge[state]} * atoms_.endsOf(entry.atoms[1]).charge[state];
            values.resize(BondedTable::endWidth);
            both.insert(both.end(), values.begin(), values.end());
        }
        return both;
    }

private:
    const RunInput& input_;
    const AtomTable& atoms_;
    References references_;
};

} // namespace

BondedTable::BondedTable(const RunInput& input, const AtomTable& atoms, Kind kind) {
    const bool takesPerturbed = kind == Kind::Perturbed;
    if (takesPerturbed && !input.parameters.freeEnergy) return;
    const TermParameters values(input, atoms);
    std::vector<int> stored(input.topology.sets.size(), -1);
    // The costly formulas come late in the numbering, and should start first.
    for (int id = functionCount - 1; id >= 0; --id) {
        const auto function = static_cast<Function>(id);
        if (!belongsInTable(function)) continue;
        input.topology.forEachInteraction(function, [&](const Interaction& entry) {
            if (values.isPerturbed(function, entry) != takesPerturbed) return;
            int& place = stored[entry.set];
            if (takesPerturbed) place = store(values.perturbed(function, entry));
            else if (place < 0 || info(function).atoms == 1) place = store(values.plain(function, entry));
            terms.push_back({place, entry.atoms});
        });
        finishBatches(function);
    }
    if (takesPerturbed) addExcludedPairs(input, atoms);
}

int BondedTable::store(const Values& values) {
    const auto start = static_cast<int>(pool.size());
    for (const double value : values) pool.push_back(static_cast<float>(value));
    return start;
}

void BondedTable::addExcludedPairs(const RunInput& input, const AtomTable& atoms) {
    const Topology& top = input.topology;
    for (const PerturbedAtom& own : atoms.perturbed)
        for (int k = atoms.exclusionStart[own.atom]; k < atoms.exclusionStart[own.atom + 1]; ++k) {
            const PerturbedAtom other = atoms.endsOf(atoms.exclusions[k]);
            if (other.atom <= own.atom && atoms.findPerturbed(other.atom) != nullptr) continue;
            Values values(2 * endWidth);
            for (const int state : {0, 1}) {
                const int a = own.type[state], b = other.type[state];
                values[state * endWidth] = input.parameters.usesLjPme() ? std::sqrt(top.c6(a, a) * top.c6(b, b)) : 0;
                values[state * endWidth + 2] = coulombScale(input.parameters) * own.charge[state] * other.charge[state];
            }
            terms.push_back({store(values), {own.atom, other.atom}});
        }
    finishBatches(Function::LennardJones);
}

void BondedTable::finishBatches(Function function) {
    for (std::size_t k = batchFunction.size() * batchSize; k < terms.size(); ++k)
        std::fill(terms[k].atoms.begin() + info(function).atoms, terms[k].atoms.end(), terms[k].atoms[0]);
    terms.resize(roundUp(static_cast<int>(terms.size()), batchSize), {-1, {}});
    batchFunction.resize(terms.size() / batchSize, function);
}

} // namespace mdmini
