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

RunInput chainFluid(const DMat3& box, int perEdge, double filled, Dice& dice) {
    RunInput input = emptySystem(box);
    std::vector<Vec3> positions;
    for (int k = 0; k < cube(perEdge) / chainLength * chainLength; ++k) {
        const DVec3 fraction =
            IVec3{k % perEdge, k / perEdge % perEdge, k / square(perEdge)}.as<double>() / static_cast<double>(perEdge);
        const DVec3 image = IVec3{dice.below(3) - 1, 0, dice.below(2)}.as<double>();
        positions.push_back(((elementwise(fraction, {1, 1, filled}) + image) * box).as<float>() + dice.inCube(0.03));
    }
    addMolecules(input,
                 {{{12, 0.4, 2}, {}, 0, "A"},
                  {{1, -0.3, 0}, {}, 0, "B"},
                  {{14, -0.6, 2}, {}, 0, "C"},
                  {{1, 0.5, 0}, {}, 0, "D"},
                  {{16, 0, 1}, {}, 0, "E"}},
                 positions, excludedAlongChain);
    return input;
}

RunInput rockSalt(double spacing, int perEdge) {
    RunInput input = emptySystem(DMat3::diagonal(spacing * perEdge * DVec3{1, 1, 1}));
    for (const int parity : {0, 1}) {
        std::vector<Vec3> positions;
        for (int k = 0; k < cube(perEdge); ++k) {
            const IVec3 at{k % perEdge, k / perEdge % perEdge, k / square(perEdge)};
            if ((at.x + at.y + at.z) % 2 == parity)
                positions.push_back((spacing * at.as<double>() + DVec3{0.01, 0.02, 0.03}).as<float>());
        }
        addMolecules(input, {{{23, 1.0 - 2 * parity, 0}, {}, 0, "ION"}}, positions);
    }
    return input;
}

RunInput idealGas(int count, double edge, double kelvin) {
    RunInput input = emptySystem(DMat3::diagonal({edge, edge, edge}));
    Dice dice(1);
    std::vector<Vec3> positions(count);
    for (Vec3& x : positions) x = dice.inCube(edge / 2);
    addMolecules(input, {{{40, 0, 0}, {}, 0, "X"}}, positions);
    drawVelocities(input, kelvin, dice);
    input.parameters.temperatureGroups[0].refT = kelvin;
    return input;
}

} // namespace mdmini
