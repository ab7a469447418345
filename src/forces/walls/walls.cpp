#include "forces/walls/walls.h"

#include "base/error.h"

namespace mdmini {
namespace {

/// A WallForm has the numbers that tell the formulas in walls.h apart.
struct WallForm {
    int attractivePower;
    double perC12, perC6;
};

WallForm formOf(const Walls& walls, int wall) {
    const double scale = pi * walls.densities.at(wall);
    if (walls.type == mdp::WallType::NineThree) return {3, scale / 45, scale / 6};
    if (walls.type == mdp::WallType::TenFour) return {4, scale / 5, scale / 2};
    return {6, 1, 1};
}

std::vector<std::array<WallFactors, 2>> wallFactors(const RunInput& input) {
    const Topology& top = input.topology;
    const Walls& walls = input.parameters.walls;
    std::vector<std::array<WallFactors, 2>> factors(top.atomTypeCount);
    for (int type = 0; type < top.atomTypeCount; ++type)
        for (const int wall : {0, 1})
            factors[type].at(wall) = {
                static_cast<float>(formOf(walls, wall).perC12 * top.c12(walls.atomTypes.at(wall), type)),
                static_cast<float>(formOf(walls, wall).perC6 * top.c6(walls.atomTypes.at(wall), type))};
    return factors;
}

void requireBetweenWalls(const Model& model) {
    const RunInput& input = model.input;
    if (input.parameters.walls.linearBelow > 0) return;
    for (int atom = 0; atom < model.atoms.size(); ++atom) {
        const double z = input.x[atom].z;
        const int type = model.atoms.type[atom], wallType = input.parameters.walls.atomTypes.at(z > 0 ? 1 : 0);
        if ((z <= 0 || z >= input.box.z.z) && input.topology.c12(type, wallType) != 0)
            throw Error("{} is at z = {:g} nm, and so not between the walls at 0 and {:g} nm. Move it there, or set "
                        "wall-r-linpot above 0 to have it pushed in; then rerun gmx grompp.",
                        input.topology.describeAtom(atom), z, input.box.z.z);
    }
}

class WallTerm final : public ForceTerm {
public:
    WallTerm(const Model& model, TermRegistry& registry)
        : walls_(model.input.parameters.walls), factors_(registry.addTable(wallFactors(model.input))),
          types_(registry.addTable(model.atoms.endsOfAll(&PerturbedAtom::type))) {
        requireBetweenWalls(model);
    }

    void addForces(const TermStep& step) override {
        step.addForces(step.particles.home,
                       AddWallForces{step.particles, step.data(types_), step.data(factors_),
                                     formOf(walls_, 0).attractivePower, static_cast<float>(walls_.linearBelow),
                                     step.lambdas, step.work, step.sums, step.slopeColumn(Lambda::Vdw), step.groupSums},
                       TermEnergy{sum::ljShort});
    }

private:
    const Walls& walls_;
    TermTable<std::array<WallFactors, 2>> factors_;
    TermTable<Ends<int>> types_;
};

} // namespace

std::unique_ptr<ForceTerm> makeWalls(const Model& model, TermRegistry& registry) {
    return model.input.parameters.walls.count > 0 ? std::make_unique<WallTerm>(model, registry) : nullptr;
}

} // namespace mdmini
