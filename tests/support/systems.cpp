#include "support/systems.h"

#include "base/constants.h"

namespace mdmini {

RunInput emptySystem(const DMat3& box) {
    RunInput input;
    input.box = box;
    constexpr std::array sigma{0.0, 0.34, 0.25}, epsilon{0.0, 1.0, 0.4};
    input.topology.atomTypeCount = sigma.size();
    for (std::size_t a = 0; a < sigma.size(); ++a) {
        for (std::size_t b = 0; b < sigma.size(); ++b) {
            const double depth = 4 * std::sqrt(epsilon.at(a) * epsilon.at(b)),
                         sigma6 = std::pow((sigma.at(a) + sigma.at(b)) / 2, 6);
            input.topology.sets.push_back({Function::LennardJones, {depth * sigma6, depth * sigma6 * sigma6}});
        }
    }
    Parameters& p = input.parameters;
    p.dt = 0.002;
    p.continuation = true;
    p.seed = 7;
    p.nstcalcenergy = 1;
    p.nstlist = 10;
    p.coulombType = mdp::CoulombType::ReactionField;
    p.rlist = p.rcoulomb = p.rvdw = 0.9;
    p.temperatureGroups.resize(1);
    return input;
}

void addMolecules(RunInput& input, const std::vector<Atom>& atoms, const std::vector<Vec3>& positions,
                  int excludedNeighbours) {
    MoleculeType molecule{"molecule", atoms, {{"MOL", 1}}, {}, {0}, {}};
    const auto size = static_cast<int>(atoms.size()), added = static_cast<int>(positions.size());
    for (int a = 0; a < size; ++a) {
        for (int b = std::max(a - excludedNeighbours, 0); b <= std::min(a + excludedNeighbours, size - 1); ++b)
            molecule.exclusions.push_back(b);
        molecule.exclusionStart.push_back(static_cast<int>(molecule.exclusions.size()));
    }
    Topology& top = input.topology;
    top.blocks.push_back({static_cast<int>(top.moleculeTypes.size()), added / size, {}});
    top.moleculeTypes.push_back(molecule);
    top.atomCount += added;
    input.x.insert(input.x.end(), positions.begin(), positions.end());
    input.v.resize(top.atomCount);
    input.parameters.temperatureGroups[0].degreesOfFreedom += 3 * added;
}

void addInteraction(RunInput& input, Function function, const std::vector<int>& atoms,
                    const std::vector<double>& values) {
    Topology& top = input.topology;
    std::vector<int>& list = top.moleculeTypes.back().lists.at(static_cast<int>(function));
    list.push_back(static_cast<int>(top.sets.size()));
    list.insert(list.end(), atoms.begin(), atoms.end());
    top.sets.push_back({function, {}});
    std::ranges::copy(values, top.sets.back().values.begin());
}

void usePme(Parameters& p, IVec3 size, int order, double tolerance) {
    p.coulombType = mdp::CoulombType::Pme;
    p.fourierSize = size;
    p.pmeOrder = order;
    p.ewaldRtol = tolerance;
}

void drawVelocities(RunInput& input, double kelvin, Dice& dice) {
    input.topology.forEachMolecule([&](const MoleculeType& molecule, int index) {
        for (const Atom& atom : molecule.atoms)
            input.v[index++] = dice.gaussian(std::sqrt(boltzmann * kelvin / atom.mass));
    });
}

RunInput idealGas(int count, double edge, double kelvin) {
    RunInput input = emptySystem(DMat3::diagonal({edge, edge, edge}));
    Dice dice(1);
    std::vector<Vec3> positions(count);
    for (Vec3& x : positions) x = dice.inCube(edge / 2);
    addMolecules(input, {{40, 0, 0, {}, 0, "X"}}, positions);
    drawVelocities(input, kelvin, dice);
    input.parameters.temperatureGroups[0].refT = kelvin;
    return input;
}

} // namespace mdmini
