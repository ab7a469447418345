// The polynomial Ewald split against closed forms and converged Gaussian sums, and the choice of its settings.
#include <filesystem>
#include <utility>

#include "io/tpr.h"
#include "support/backends.h"
#include "support/systems.h"

namespace mdmini {
namespace {

double coulombEnergy(const Report& report) { return report.sums[sum::coulombShort] + report.sums[sum::coulombPme]; }

double rmsDifference(const std::vector<Vec3>& a, const std::vector<Vec3>& b) {
    double squares = 0;
    for (std::size_t k = 0; k < a.size(); ++k) squares += norm2(a[k] - b[k]);
    return std::sqrt(squares / static_cast<double>(a.size()));
}

/// A tight Gaussian split on a fine mesh shares neither split nor window with what is tested.
RunInput convergedGaussian(RunInput input) {
    const double spacing = input.parameters.rcoulomb / 18;
    const DMat3 cell = input.cell(); // Between walls, it is higher than the box.
    IVec3 size{};
    for (int axis = 0; axis < 3; ++axis) size[axis] = nextSmoothSize(static_cast<int>(norm(cell[axis]) / spacing));
    usePme(input.parameters, size, 6, 3e-8);
    return input;
}

/// Makes atoms of the virtual sites, so that they keep the forces that they would hand on.
RunInput withoutSites(RunInput input) {
    for (MoleculeType& molecule : input.topology.moleculeTypes) {
        for (int function = 0; function < functionCount; ++function)
            if (isVirtualSite(static_cast<Function>(function))) molecule.lists.at(function).clear();
        for (Atom& atom : molecule.atoms)
            if (std::exchange(atom.particle, ParticleType::Atom) == ParticleType::VirtualSite) atom.mass = 1;
    }
    return input;
}

class PolynomialSplit : public OnBackend {
protected:
    /// Returns whether a polynomial split was chosen.
    static bool expectNoLessAccurate(const RunInput& input) {
        const EwaldChoice choice = chooseEwald(Model(input), 2, gpu().has_value(), 1);
        if (choice.cutoff == 0) return false;
        const auto errorsOf = [&](const RunInput& system) {
            const std::vector<Vec3> exact = evaluate(convergedGaussian(system)).frames[0].f;
            return std::pair{rmsDifference(evaluate(system, choice).frames[0].f, exact),
                             rmsDifference(evaluate(system).frames[0].f, exact)};
        };
        auto [chosen, own] = errorsOf(input);
        EXPECT_LE(chosen, own);
        // The stated errors are those of the forces on the charges.
        if (!SiteTable(input.topology).sites.empty()) std::tie(chosen, own) = errorsOf(withoutSites(input));
        EXPECT_NEAR(choice.error.force, chosen, 0.02 + 0.15 * chosen);
        EXPECT_NEAR(choice.errorOfInput.force, own, 0.02 + 0.15 * own);
        return true;
    }
};
RUN_ON_BOTH_BACKENDS(PolynomialSplit);

// The meshes take each of a GPU's paths: small and large bricks, its own transforms and cuFFT's.
const std::array<EwaldChoice, 4> choices{
    {{0.9, {16, 20, 16}}, {0.6, {28, 24, 32}}, {0.6, {48, 48, 40}}, {0.7, {56, 48, 60}}}};

TEST_P(PolynomialSplit, RockSaltHasTheMadelungEnergyAndVirial) {
    const double madelung = 1.747564594633, spacing = 0.28125;
    RunInput input = rockSalt(spacing, 8);
    usePme(input.parameters, {20, 20, 20}, 4, 1e-5);
    const double expected = -madelung * coulombConstant / spacing * input.topology.atomCount / 2;
    for (const EwaldChoice& choice : choices) {
        const Report report = evaluate(input, choice).reports[0];
        EXPECT_NEAR(coulombEnergy(report), expected, 1e-4 * -expected) << choice.meshSize.x;
        EXPECT_NEAR(trace(report.virial), -expected / 2, 2e-3 * -expected) << choice.meshSize.x;
    }
}

// The energy of a lone charge falls as 1 / L, so the virial's trace is minus half of it, background included.
TEST_P(PolynomialSplit, ALoneChargeHasTheWignerEnergyAndItsVirial) {
    RunInput input = emptySystem(DMat3::diagonal({2, 2, 2}));
    addMolecules(input, {{{23, 2, 0}, {}, 0, "ION"}}, {{0.3F, 1.1F, 1.9F}});
    usePme(input.parameters, {20, 20, 20}, 4, 1e-5);
    const Report report = evaluate(input, choices[0]).reports[0];
    const double expected = -2.837297479 * coulombConstant * 4 / (2 * 2);
    EXPECT_NEAR(coulombEnergy(report), expected, 0.1);
    EXPECT_NEAR(trace(report.virial), -expected / 2, 0.5);
}

// Atoms two apart along a chain exclude each other, and lie beyond the shortest of the cut-offs.
TEST_P(PolynomialSplit, MatchesAConvergedSumInTriclinicBoxesWithEveryLennardJonesKernel) {
    Dice dice(31);
    for (const auto modifier :
         {mdp::Modifier::PotentialShift, mdp::Modifier::ForceSwitch, mdp::Modifier::PotentialSwitch}) {
        RunInput input = chainFluid(dice.triclinicBox(2.3), 7, 1, dice);
        input.parameters.vdwModifier = modifier;
        input.parameters.rvdwSwitch = 0.7;
        input = convergedGaussian(input);
        const History exact = evaluate(input);
        for (const EwaldChoice& choice : choices) {
            const History result = evaluate(input, choice);
            const Report &report = result.reports[0], &expected = exact.reports[0];
            EXPECT_LT(rmsDifference(result.frames[0].f, exact.frames[0].f), 1.2) << choice.meshSize.x;
            EXPECT_NEAR(coulombEnergy(report), coulombEnergy(expected), 1);
            EXPECT_NEAR(report.sums[sum::ljShort], expected.sums[sum::ljShort], 0.01);
            for (int row = 0; row < 3; ++row)
                EXPECT_TRUE(isNear(report.virial[row].as<float>(), expected.virial[row], 5));
        }
    }
}

// Heavy, fast atoms leave their bricks and the box. The last frame is from a step without energies, whose kernels
// differ.
TEST_P(PolynomialSplit, OldListsGiveTheForcesOfFreshOnes) {
    Dice dice(32);
    for (const auto modifier : {mdp::Modifier::PotentialShift, mdp::Modifier::ForceSwitch})
        for (const EwaldChoice& choice : choices) {
            RunInput input = chainFluid(DMat3::diagonal({2.5, 2.5, 2.5}), 7, 1, dice);
            Parameters& p = input.parameters;
            usePme(p, {20, 20, 20}, 4, 1e-5);
            for (Atom& atom : input.topology.moleculeTypes[0].atoms) atom.mass = 1e7;
            for (Vec3& v : input.v) v = Vec3{8, -6, 7} + dice.inCube(0.3);
            p.vdwModifier = modifier;
            p.rvdwSwitch = 0.7;
            p.nsteps = 39;
            p.nstcalcenergy = 100;
            p.nstxout = p.nstfout = 38;
            const double shortfall = p.rcoulomb - choice.cutoff;
            const Frame old =
                simulate(input, ListPlan{40, 10, 1.0, 0.93, 22, 0, shortfall, shortfall}, choice).frames.at(1);
            input.x = old.x;
            const Frame fresh = evaluate(input, choice).frames[0];
            for (std::size_t a = 0; a < input.x.size(); ++a)
                ASSERT_TRUE(isNear(old.f[a], fresh.f[a].as<double>(), 0.05 + 5e-5 * norm(fresh.f[a]))) << "atom " << a;
        }
}

// A GPU with 40 to 160 multiprocessors prunes a share of so many lists on every step. The atoms move far enough for a
// list that is passed over to miss pairs.
TEST_P(PolynomialSplit, EveryInnerListOfAMiddlingSystemIsRenewedInTime) {
    Dice dice(33);
    RunInput input = chainFluid(DMat3::diagonal({9.6, 9.6, 9.6}), 26, 1, dice);
    Parameters& p = input.parameters;
    usePme(p, {48, 48, 48}, 4, 1e-5);
    for (Atom& atom : input.topology.moleculeTypes[0].atoms) atom.mass = 1e7;
    for (Vec3& v : input.v) v = dice.inCube(3);
    p.dt = 0.002;
    p.nsteps = p.nstxout = p.nstfout = 14;
    const EwaldChoice choice{0.9, {48, 48, 48}};
    const Frame old = simulate(input, ListPlan{16, 4, 1.2, 0.97, 20}, choice).frames.at(1);
    input.x = old.x;
    const Frame fresh = evaluate(input, choice).frames[0];
    for (std::size_t a = 0; a < input.x.size(); ++a)
        ASSERT_TRUE(isNear(old.f[a], fresh.f[a].as<double>(), 0.2 + 5e-4 * norm(fresh.f[a]))) << "atom " << a;
}

/// The example with `stretch` times the box and the mesh, which leaves the rest empty.
RunInput exampleInVacuum(IVec3 stretch) {
    RunInput input = readTpr(examplePath);
    for (int axis = 0; axis < 3; ++axis) input.box[axis][axis] *= stretch[axis];
    input.parameters.fourierSize = elementwise(input.parameters.fourierSize, stretch);
    return input;
}

TEST_P(PolynomialSplit, TheChoiceIsNoLessAccurateForAProteinASlabADropletAndANetCharge) {
    EXPECT_TRUE(expectNoLessAccurate(readTpr(examplePath)));
    RunInput slab = exampleInVacuum({1, 1, 3});
    slab.parameters.slabGeometry = true;
    EXPECT_TRUE(expectNoLessAccurate(slab));
    EXPECT_TRUE(expectNoLessAccurate(exampleInVacuum({2, 2, 2})));
    RunInput charged = readTpr(examplePath);
    for (Atom& atom : charged.topology.moleculeTypes[0].atoms) atom.charge += 0.005;
    EXPECT_TRUE(expectNoLessAccurate(charged));
    for (Atom& atom : charged.topology.moleculeTypes[0].atoms) atom.charge += 0.05;
    expectNoLessAccurate(charged); // The input's settings may stay.
}

// A choice that was made on the lattice must also serve the ionic liquid that it melts into.
TEST_P(PolynomialSplit, TheChoiceIsNoLessAccurateForALatticeAndForItsMelt) {
    RunInput salt = rockSalt(0.33, 12);
    usePme(salt.parameters, {36, 36, 36}, 4, 1e-5);
    const EwaldChoice onLattice = chooseEwald(Model(salt), 2, false, 1);
    Dice dice(33);
    for (Vec3& x : salt.x) x += dice.gaussian(0.05);
    EXPECT_TRUE(expectNoLessAccurate(salt));
    const std::vector<Vec3> exact = evaluate(convergedGaussian(salt)).frames[0].f;
    EXPECT_LE(rmsDifference(evaluate(salt, onLattice).frames[0].f, exact),
              rmsDifference(evaluate(salt).frames[0].f, exact));

    RunInput chains = chainFluid(dice.triclinicBox(3), 10, 1, dice);
    usePme(chains.parameters, {32, 32, 32}, 4, 1e-5);
    expectNoLessAccurate(chains);
}

TEST_P(PolynomialSplit, AnInputThatIsTooAccurateForTheShortestCutoffGetsOneBetween) {
    RunInput input = readTpr(examplePath);
    input.parameters.rcoulomb = input.parameters.rvdw = 1;
    input.parameters.fourierSize = {44, 44, 44};
    const EwaldChoice choice = chooseEwald(Model(input), 2, false, 1);
    EXPECT_GT(choice.cutoff, 0.8);
    EXPECT_LT(choice.cutoff, 1);
    const std::vector<Vec3> exact = evaluate(convergedGaussian(input)).frames[0].f;
    EXPECT_LE(rmsDifference(evaluate(input, choice).frames[0].f, exact),
              rmsDifference(evaluate(input).frames[0].f, exact));
}

TEST_P(PolynomialSplit, ATightInputKeepsItsOwnSettings) {
    RunInput input = readTpr(examplePath);
    usePme(input.parameters, {64, 64, 64}, 6, 1e-7);
    EXPECT_FALSE(expectNoLessAccurate(input));
}

TEST_P(PolynomialSplit, TheChoiceIsNoLessAccurateForFurtherInputs) {
    const char* folder = std::getenv("MDMINI_TEST_INPUTS");
    if (folder == nullptr) GTEST_SKIP() << "MDMINI_TEST_INPUTS names no folder of .tpr files";
    int chosen = 0;
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
        SCOPED_TRACE(file.path());
        RunInput input = readTpr(file.path());
        input.parameters.continuation = true;
        input.parameters.initStep = 0;
        // Tables are not in the .tpr, and their terms have no part in the error.
        for (MoleculeType& molecule : input.topology.moleculeTypes)
            for (const Function function : tabulatedFunctions) molecule.lists.at(static_cast<int>(function)).clear();
        if (input.parameters.isDynamics() && expectNoLessAccurate(input)) ++chosen;
    }
    EXPECT_GT(chosen, 0);
}

} // namespace
} // namespace mdmini
