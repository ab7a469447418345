// Whole force evaluations against sums that share no code with the engine.
#include "base/constants.h"
#include "physics/box.h"
#include "support/backends.h"
#include "support/systems.h"

namespace mdmini {
namespace {

using Forces = OnBackend;
RUN_ON_BOTH_BACKENDS(Forces);

struct DirectSum {
    std::vector<DVec3> f;
    double lj = 0, coulomb = 0;
    DVec3 virialRowX{};
};

/// Every pair in double precision: shifted Lennard-Jones, and a reaction field (Tironi et al., J. Chem. Phys. 102,
/// 5451).
DirectSum sumDirectly(const RunInput& input) {
    const std::vector<Atom>& atoms = input.topology.moleculeTypes[0].atoms;
    const double rc = input.parameters.rcoulomb, inside = input.parameters.epsilonR,
                 outside = input.parameters.epsilonRf;
    const double k = (outside == 0 ? 0.5 : (outside - inside) / (2 * outside + inside)) / cube(rc);
    const double c = (outside == 0 ? 1.5 : 3 * outside / (2 * outside + inside)) / rc, scale = coulombConstant / inside;
    DirectSum sum{std::vector<DVec3>(input.x.size())};
    for (int i = 0; i < std::ssize(input.x); ++i) {
        const Atom& a = atoms[i % chainLength];
        sum.coulomb -= scale * square(a.charge) * c / 2;
        for (int j = 0; j < i; ++j) {
            const Atom& b = atoms[j % chainLength];
            const DVec3 d = shortestImage(input.x[i].as<double>() - input.x[j].as<double>(), input.box);
            const double r = norm(d), qq = scale * a.charge * b.charge;
            if (r >= rc) continue;
            double slope = 2 * qq * k * r;
            sum.coulomb += qq * (k * r * r - c);
            if (i / chainLength != j / chainLength || i - j > excludedAlongChain) {
                const double c6 = input.topology.c6(a.type, b.type), c12 = input.topology.c12(a.type, b.type);
                sum.coulomb += qq / r;
                sum.lj += c12 * (std::pow(r, -12) - std::pow(rc, -12)) - c6 * (std::pow(r, -6) - std::pow(rc, -6));
                slope += -qq / (r * r) - 12 * c12 * std::pow(r, -13) + 6 * c6 * std::pow(r, -7);
            }
            sum.f[i] -= (slope / r) * d;
            sum.f[j] += (slope / r) * d;
            sum.virialRowX += (0.5 * slope / r * d.x) * d;
        }
    }
    return sum;
}

void expectMatchesDirectSum(const RunInput& input, const History& result) {
    const DirectSum expected = sumDirectly(input);
    // One missing pair at the cut-off would be 0.1 kJ/mol/nm off in Lennard-Jones, and far more further in.
    for (std::size_t a = 0; a < input.x.size(); ++a)
        ASSERT_TRUE(isNear(result.frames[0].f[a], expected.f[a], 0.02 + 5e-5 * norm(expected.f[a]))) << "atom " << a;
    const Report& report = result.reports[0];
    EXPECT_NEAR(report.sums[sum::ljShort], expected.lj, 0.01 + 1e-5 * std::abs(expected.lj));
    EXPECT_NEAR(report.sums[sum::coulombShort], expected.coulomb, 0.05);
    EXPECT_TRUE(isNear(report.virial.x.as<float>(), expected.virialRowX, 0.05 + 2e-5 * norm(expected.virialRowX)));
}

TEST_P(Forces, MatchADirectSumInRandomTriclinicBoxes) {
    for (unsigned seed = 0; seed < 6; ++seed) {
        Dice dice(seed);
        const RunInput input = chainFluid(dice.triclinicBox(2.3), 7, 1, dice);
        ASSERT_GT(longestCutoff(input.box), input.parameters.rcoulomb);
        expectMatchesDirectSum(input, evaluate(input));
    }
}

TEST_P(Forces, MatchADirectSumWithAFiniteReactionField) {
    Dice dice(17);
    RunInput input = chainFluid(DMat3::diagonal({2.5, 2.5, 2.5}), 6, 1, dice);
    input.parameters.epsilonR = 2;
    input.parameters.epsilonRf = 15;
    expectMatchesDirectSum(input, evaluate(input));
}

TEST_P(Forces, MatchADirectSumAcrossAVacuumGap) {
    Dice dice(11);
    const RunInput input = chainFluid(DMat3::diagonal({2.5, 2.5, 7.5}), 8, 0.33, dice);
    expectMatchesDirectSum(input, evaluate(input));
}

TEST_P(Forces, MatchADirectSumWhenAListHoldsSeveralImagesOfAnAtom) {
    Dice dice(12);
    RunInput input = chainFluid(DMat3::diagonal({1.875, 1.875, 1.875}), 6, 1, dice);
    input.parameters.nstfout = 1;
    expectMatchesDirectSum(input, simulate(input, ListPlan{10, 5, 1.7, 1.3, 30}));
}

TEST_P(Forces, MatchADirectSumWhenTheListsStartFarTooSmall) {
    Dice dice(13);
    RunInput input = chainFluid(DMat3::diagonal({2.5, 2.5, 2.5}), 8, 1, dice);
    input.parameters.nstfout = 1;
    const double claimedDensity = 0.05;
    const History history = simulate(input, ListPlan{1, 1, 0.91, 0.91, claimedDensity});
    EXPECT_GT(history.listOverflows, 0);
    expectMatchesDirectSum(input, history);
}

/// Spreads the system's three types over a table of so many. All other pairs in it would have huge forces.
RunInput withTypeCount(RunInput input, int typeCount) {
    Topology& top = input.topology;
    std::vector<ParameterSet> table(square(typeCount), {Function::LennardJones, {1, 1}});
    const auto renumbered = [&](int type) { return 1 + (typeCount / 2 - 1) * type; };
    for (int k = 0; k < square(top.atomTypeCount); ++k)
        table[renumbered(k / top.atomTypeCount) * typeCount + renumbered(k % top.atomTypeCount)] = top.sets[k];
    for (Atom& atom : top.moleculeTypes[0].atoms) atom.type = renumbered(atom.type);
    top.sets = std::move(table);
    top.atomTypeCount = typeCount;
    return input;
}

// A Go model has a type for each bead. Its table fits no GPU's shared memory.
TEST_P(Forces, MatchADirectSumWithTwoThousandTypes) {
    Dice dice(16);
    const RunInput input = withTypeCount(chainFluid(DMat3::diagonal({2.5, 2.5, 2.5}), 7, 1, dice), 2000);
    expectMatchesDirectSum(input, evaluate(input));
}

// AVX-512 holds a line of such a table in registers, with 32 types in two of them.
TEST_P(Forces, MatchADirectSumWithDozensOfTypes) {
    Dice dice(17);
    for (const int typeCount : {34, 66, 126}) {
        const RunInput input = withTypeCount(chainFluid(DMat3::diagonal({2.5, 2.5, 2.5}), 7, 1, dice), typeCount);
        expectMatchesDirectSum(input, evaluate(input));
    }
}

// For a 1/r potential the virial's trace is minus half the energy, so one constant checks both.
TEST_P(Forces, RockSaltHasTheMadelungEnergyAndVirial) {
    const double madelung = 1.747564594633, spacing = 0.28125;
    for (const auto& [order, size] : {std::pair{4, IVec3{60, 64, 56}}, {5, {45, 42, 50}}, {6, {35, 36, 33}}}) {
        RunInput input = rockSalt(spacing, 8);
        usePme(input.parameters, size, order, 1e-6);
        const Report report = evaluate(input).reports[0];
        const double expected = -madelung * coulombConstant / spacing * input.topology.atomCount / 2;
        EXPECT_NEAR(report.sums[sum::coulombShort] + report.sums[sum::coulombPme], expected, 2e-5 * -expected)
            << "order " << order;
        EXPECT_NEAR(trace(report.virial), -expected / 2, 2e-4 * -expected) << "order " << order;
    }
}

// The Wigner constant: a point charge in its neutralising background, in a cubic box.
TEST_P(Forces, ALoneChargeHasTheWignerEnergy) {
    RunInput input = emptySystem(DMat3::diagonal({2, 2, 2}));
    addMolecules(input, {{{23, 2, 0}, {}, 0, "ION"}}, {{0.3F, 1.1F, 1.9F}});
    usePme(input.parameters, {40, 40, 40}, 6, 1e-6);
    const Report report = evaluate(input).reports[0];
    EXPECT_NEAR(report.sums[sum::coulombShort] + report.sums[sum::coulombPme],
                -2.837297479 * coulombConstant * 4 / (2 * 2), 0.01);
}

/// Two square lattices of ions in a slab geometry. The lower has a charge of 1 on each ion.
RunInput chargedSheets(double upperCharge, float gap, double height) {
    RunInput input = emptySystem(DMat3::diagonal({2, 2, height}));
    for (const auto& [charge, z] : {std::pair{1.0, 1.F}, {upperCharge, 1 + gap}}) {
        std::vector<Vec3> positions(16);
        for (int k = 0; k < 16; ++k) positions[k] = 0.5F * IVec3{k % 4, k / 4, 0}.as<float>() + Vec3{0.1F, 0.2F, z};
        addMolecules(input, {{{23, charge, 0}, {}, 0, "ION"}}, positions);
    }
    usePme(input.parameters, {32, 32, static_cast<int>(16 * height)}, 6, 1e-6);
    input.parameters.slabGeometry = true;
    return input;
}

// A sheet's field is 2 pi f sigma at any distance. Its periodic images along z must leave no trace, with or without a
// net charge, so the height of the box does not matter.
TEST_P(Forces, TheSlabCorrectionLeavesTheFieldOfALoneSheet) {
    const auto energyOf = [](const History& h) {
        return h.reports[0].sums[sum::coulombShort] + h.reports[0].sums[sum::coulombPme];
    };
    for (const double charge : {-1.0, 0.5}) {
        const double force = 2 * pi * coulombConstant * 4 * charge;
        const History low = evaluate(chargedSheets(charge, 1.25F, 6)), high = evaluate(chargedSheets(charge, 1.25F, 9));
        for (const History* result : {&low, &high}) {
            EXPECT_TRUE(isNear(result->frames[0].f.front(), {0, 0, -force}, 0.1));
            EXPECT_TRUE(isNear(result->frames[0].f.back(), {0, 0, force}, 0.1));
        }
        EXPECT_NEAR(energyOf(high), energyOf(low), 0.5);
        EXPECT_NEAR(energyOf(evaluate(chargedSheets(charge, 1.75F, 6))) - energyOf(low), -16 * force * 0.5, 0.5);
    }
}

// Ewald's sum does not depend on where it is split, so a loose and a tight split must give the same forces.
TEST_P(Forces, EwaldForcesDoNotDependOnTheSplit) {
    Dice dice(14);
    RunInput input = chainFluid(dice.triclinicBox(2.3), 6, 1, dice);
    input.topology.moleculeTypes[0].exclusions = {0, 1, 2, 3,
                                                  4}; // an excluded pair is corrected only within the cut-off
    input.topology.moleculeTypes[0].exclusionStart = {0, 1, 2, 3, 4, 5};
    usePme(input.parameters, {48, 50, 54}, 6, 1e-5);
    const Frame loose = evaluate(input).frames[0];
    usePme(input.parameters, {80, 80, 80}, 5, 1e-8);
    const Frame tight = evaluate(input).frames[0];
    for (std::size_t a = 0; a < input.x.size(); ++a)
        ASSERT_TRUE(isNear(loose.f[a], tight.f[a].as<double>(), 0.15)) << "atom " << a;
}

TEST_P(Forces, ASiteOnTopOfAnAtomHandsItItsForce) {
    RunInput input = emptySystem(DMat3::diagonal({4, 4, 4}));
    input.parameters.coulombType = mdp::CoulombType::Cutoff;
    addMolecules(input, {{{12, 0, 0}, {}, 0, "A"}, {{0, 1, 0}, ParticleType::VirtualSite, 0, "V"}},
                 {{1, 1, 1}, {3, 3, 3}}, 1);
    addInteraction(input, Function::Site1, {1, 0}, {});
    addMolecules(input, {{{23, 1, 0}, {}, 0, "ION"}}, {{1.5F, 1, 1}});
    const Frame frame = evaluate(input).frames[0];
    EXPECT_TRUE(isNear(frame.f[0], {-coulombConstant / 0.25, 0, 0}, 1e-3));
    EXPECT_EQ(frame.f[1], Vec3{});
}

// Heavy, fast atoms fly far from the mesh bricks that they were sorted into, and out of the box.
TEST_P(Forces, OldListsGiveTheForcesOfFreshOnes) {
    Dice dice(15);
    for (const auto& [order, size] : {std::pair{4, IVec3{40, 40, 40}}, {5, {6, 35, 7}}, {6, {36, 25, 30}}}) {
        RunInput input = chainFluid(DMat3::diagonal({2.5, 2.5, 2.5}), 7, 1, dice);
        usePme(input.parameters, size, order, 1e-5);
        for (Atom& atom : input.topology.moleculeTypes[0].atoms) atom.mass = 1e7;
        for (Vec3& v : input.v) v = Vec3{8, -6, 7} + dice.inCube(0.3);
        input.parameters.nsteps = input.parameters.nstxout = input.parameters.nstfout = 39;
        const Frame old = simulate(input, ListPlan{40, 10, 1.0, 0.93, 22}).frames.at(1);
        input.x = old.x;
        const Frame fresh = evaluate(input).frames[0];
        for (std::size_t a = 0; a < input.x.size(); ++a)
            ASSERT_TRUE(isNear(old.f[a], fresh.f[a].as<double>(), 0.05 + 5e-5 * norm(fresh.f[a])))
                << "order " << order << ", atom " << a;
    }
}

} // namespace
} // namespace mdmini
