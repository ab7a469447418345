#include "model/atom_table.h"

#include <algorithm>

#include "base/error.h"
#include "physics/pme.h"

namespace mdmini {
namespace {

AtomTraits traitsOf(const RunInput& input, int atom) {
    const Topology& top = input.topology;
    const std::vector<IVec3>& freezeDims = input.parameters.freezeDims;
    const IVec3 frozen = freezeDims.empty() ? IVec3{} : freezeDims[top.groups(GroupKind::Freeze).of(atom)];
    return {static_cast<std::uint8_t>(top.groups(GroupKind::Temperature).of(atom)),
            static_cast<std::uint8_t>(top.groups(GroupKind::CentreOfMass).of(atom)),
            static_cast<std::uint8_t>((frozen.x != 0 ? 1 : 0) + (frozen.y != 0 ? 2 : 0) + (frozen.z != 0 ? 4 : 0)),
            static_cast<std::uint8_t>(top.groups(GroupKind::Energy).of(atom))};
}

PerturbedAtom inSinglePrecision(int atom, const Ends<AtomState>& ends) {
    return {atom,
            {static_cast<float>(ends[0].mass), static_cast<float>(ends[1].mass)},
            {static_cast<float>(ends[0].charge), static_cast<float>(ends[1].charge)},
            {ends[0].type, ends[1].type}};
}

AtomState typicalState(const Ends<AtomState>& ends, const Topology& top, double massLambda) {
    const auto stronger = [&](auto strength) { return strength(ends[1]) > strength(ends[0]) ? ends[1] : ends[0]; };
    return {mix(ends[0].mass, ends[1].mass, massLambda),
            stronger([](const AtomState& state) { return std::abs(state.charge); }).charge,
            stronger([&](const AtomState& state) { return top.c6(state.type, state.type); }).type};
}

} // namespace

void AtomTable::addAtom(const RunInput& input, const Atom& stored, double massLambda) {
    constexpr int allAxes = 7;
    const bool dynamics = input.parameters.isDynamics(), isPerturbed = input.parameters.freeEnergy && stored.stateB;
    const Ends<AtomState> ends{stored, isPerturbed ? *stored.stateB : stored};
    const AtomState atom = isPerturbed ? typicalState(ends, input.topology, massLambda) : ends[0];
    if (isPerturbed) perturbed.push_back(inSinglePrecision(size(), ends));
    traits.push_back(traitsOf(input, size()));
    const bool moves = stored.particle != ParticleType::VirtualSite && traits.back().frozenAxes != allAxes;
    if (moves && dynamics && !(atom.mass > 0))
        throw Error("{} has no mass but is not a virtual site. Correct the topology and rerun gmx grompp.",
                    input.topology.describeAtom(size()));
    mass.push_back(static_cast<float>(atom.mass));
    charge.push_back(static_cast<float>(atom.charge));
    inverseMass.push_back(moves ? static_cast<float>(dynamics ? 1 / atom.mass : 1) : 0);
    type.push_back(atom.type);
    anyFrozen = anyFrozen || traits.back().frozenAxes != 0;
    for (const int state : {0, 1}) {
        totalMass[state] += ends[state].mass;
        totalCharge[state] += ends[state].charge;
    }
}

AtomTable::AtomTable(const RunInput& input) {
    const double massLambda = input.parameters.startLambdas()[Lambda::Mass];
    input.topology.forEachMolecule([&](const MoleculeType& molecule, int first) {
        for (int a = 0; a < std::ssize(molecule.atoms); ++a) {
            addAtom(input, molecule.atoms[a], massLambda);
            exclusions.push_back(first + a);
            for (int k = molecule.exclusionStart[a]; k < molecule.exclusionStart[a + 1]; ++k)
                if (molecule.exclusions[k] != a) exclusions.push_back(first + molecule.exclusions[k]);
            std::sort(exclusions.begin() + exclusionStart.back(), exclusions.end());
            exclusionStart.push_back(static_cast<int>(exclusions.size()));
        }
    });
}

const PerturbedAtom* AtomTable::findPerturbed(int atom) const {
    const auto found = std::ranges::lower_bound(perturbed, atom, {}, &PerturbedAtom::atom);
    return found != perturbed.end() && found->atom == atom ? &*found : nullptr;
}

PerturbedAtom AtomTable::endsOf(int atom) const {
    if (const PerturbedAtom* found = findPerturbed(atom)) return *found;
    return {atom, {mass[atom], mass[atom]}, {charge[atom], charge[atom]}, {type[atom], type[atom]}};
}

std::vector<float> AtomTable::plainCharges() const {
    std::vector<float> plain = charge;
    for (const PerturbedAtom& hidden : perturbed) plain[hidden.atom] = 0;
    return plain;
}

std::vector<int> AtomTable::plainTypes(int inert) const {
    std::vector<int> plain = type;
    for (const PerturbedAtom& hidden : perturbed) plain[hidden.atom] = inert;
    return plain;
}

double effectiveDensity(const std::vector<Vec3>& positions, const DMat3& box, double cutoff) {
    IVec3 cells{};
    for (int axis = 0; axis < 3; ++axis)
        cells[axis] = static_cast<int>(std::clamp(std::round(box[axis][axis] / cutoff), 1.0, 256.0));
    std::vector<int> counts(static_cast<std::size_t>(cells.x) * cells.y * cells.z);
    const Box cell = Box::from(box);
    for (const Vec3& x : positions) ++counts[meshIndex(MeshPoint(x, cell, cells).cell, cells)];
    double sum = 0;
    for (const int count : counts) sum += square<double>(count);
    return sum * static_cast<double>(counts.size()) / (static_cast<double>(positions.size()) * volume(box));
}

} // namespace mdmini
