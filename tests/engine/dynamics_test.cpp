// Trajectories against closed forms and conservation laws.
#include "base/constants.h"
#include "support/backends.h"
#include "support/systems.h"

namespace mdmini {
namespace {

using Dynamics = OnBackend;
RUN_ON_BOTH_BACKENDS(Dynamics);

const DMat3 wideBox = DMat3::diagonal({4, 4, 4});

double distance(const Frame& frame, int a, int b) {
    return norm(shortestImage((frame.x[a] - frame.x[b]).as<double>(), frame.box.as<double>()));
}

// A Verlet integrator turns an oscillator by exactly 2 asin(omega dt / 2) in each step.
TEST_P(Dynamics, AHarmonicBondFollowsTheClosedForm) {
    const double mass = 10, k = 2e4, length = 0.25, stretch = 0.03125, dt = 0.002;
    const double turn = 2 * std::asin(std::sqrt(2 * k / mass) * dt / 2);
    for (const auto integrator : {mdp::Integrator::Md, mdp::Integrator::MdVv}) {
        RunInput input = emptySystem(wideBox);
        addMolecules(input, {{{mass, 0, 0}, {}, 0, "A"}, {{mass, 0, 0}, {}, 0, "B"}},
                     {{-0.125F, 1, 1}, {0.15625F, 1, 1}}, 1);
        addInteraction(input, Function::Bond, {0, 1}, {length, k});
        if (integrator == mdp::Integrator::Md) { // half a step before the turning point
            input.v[1].x = static_cast<float>(k * stretch / mass * dt / 2);
            input.v[0].x = -input.v[1].x;
        }
        Parameters& p = input.parameters;
        p.integrator = integrator;
        p.nsteps = 400;
        p.nstxout = 50;
        const History history = simulate(input);
        ASSERT_EQ(history.frames.size(), 9);
        for (const Frame& frame : history.frames)
            EXPECT_NEAR(distance(frame, 0, 1), length + stretch * std::cos(turn * static_cast<double>(frame.step)),
                        1e-5);
    }
}

using Bonds = std::vector<std::pair<int, int>>;

/// One free molecule, held together by constraints alone.
RunInput tumblingMolecule(const Bonds& bonds, Dice& dice) {
    const std::vector<Vec3> corners{
        {0, 0, 0},           {0.15F, 0, 0}, {0.04F, 0.14F, 0}, {-0.05F, -0.06F, 0.12F}, {0.2F, 0.03F, 0.14F},
        {0.3F, 0.14F, 0.13F}};
    std::vector<Atom> atoms;
    for (const auto& [a, b] : bonds) atoms.resize(std::max<std::size_t>(atoms.size(), std::max(a, b) + 1));
    for (Atom& atom : atoms) atom.mass = dice.uniform(4, 16);
    RunInput input = emptySystem(wideBox);
    addMolecules(input, atoms, {corners.begin(), corners.begin() + std::ssize(atoms)}, 5);
    for (const auto& [a, b] : bonds)
        addInteraction(input, Function::Constraint, {a, b}, {norm(corners[a] - corners[b])});
    drawVelocities(input, 300, dice);
    input.parameters.continuation = false;
    input.parameters.lincsOrder = 12;
    input.parameters.lincsIterations = 2;
    input.parameters.shakeTolerance = 1e-6;
    input.parameters.nsteps = input.parameters.nstxout = input.parameters.nstvout = 300;
    return input;
}

TEST_P(Dynamics, ConstraintsHoldAndDoNoWork) {
    const std::vector<Bonds> shapes{{{0, 1}},
                                    {{1, 0}, {0, 2}},
                                    {{0, 1}, {2, 0}, {0, 3}},
                                    {{0, 1}, {1, 2}, {2, 0}},
                                    {{0, 1}, {1, 4}, {4, 5}, {0, 2}, {0, 3}},
                                    {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 4}}};
    Dice dice(21);
    for (const Bonds& bonds : shapes) {
        for (const bool shake : {false, true}) {
            RunInput input = tumblingMolecule(bonds, dice);
            input.parameters.shake = shake;
            const History history = simulate(input);
            const Frame &first = history.frames.at(0), &last = history.frames.at(1);
            for (const auto& [a, b] : bonds) EXPECT_NEAR(distance(last, a, b), norm(input.x[a] - input.x[b]), 2e-6);
            Vec3 momentumChange{};
            for (std::size_t a = 0; a < first.v.size(); ++a)
                momentumChange +=
                    static_cast<float>(input.topology.moleculeTypes[0].atoms[a].mass) * (last.v[a] - first.v[a]);
            EXPECT_TRUE(isNear(momentumChange, {}, 1e-4));
            const double kinetic = trace(history.reports.front().kinetic);
            EXPECT_NEAR(trace(history.reports.back().kinetic), kinetic, 2e-3 * kinetic)
                << bonds.size() << " bonds, SHAKE " << shake;
        }
    }
}

// The CPU solves many groups at once. A rotor that would turn by more than a right angle has no solution.
TEST_P(Dynamics, AGroupWhoseConstraintFailsLeavesTheOthersRight) {
    constexpr int rotors = 21, tooFast = 18;
    constexpr float length = 0.125F;
    RunInput input = emptySystem(wideBox);
    std::vector<Vec3> x;
    for (int k = 0; k < rotors; ++k)
        for (const float end : {0.F, length}) x.push_back({end, 0.125F * static_cast<float>(k), 1});
    addMolecules(input, {{{8, 0, 0}, {}, 0, "A"}, {{8, 0, 0}, {}, 0, "B"}}, x, 1);
    addInteraction(input, Function::Constraint, {0, 1}, {length});
    for (int k = 0; k < rotors; ++k) input.v[2 * k].z = k == tooFast ? 100 : static_cast<float>(k);
    input.parameters.nsteps = input.parameters.nstxout = 1;
    const History history = simulate(input);
    EXPECT_EQ(history.reports.at(0).mishaps.constraintFailures, 1);
    EXPECT_EQ(rankedAtom(history.reports.at(0).mishaps.lastFailure), 2 * tooFast);
    for (int k = 0; k < rotors; ++k)
        EXPECT_NEAR(distance(history.frames.at(1), 2 * k, 2 * k + 1), k == tooFast ? std::hypot(length, 0.2) : length,
                    1e-6);
}

// The constraint virial of a rotor cancels its rotational energy, so only its flight makes pressure.
TEST_P(Dynamics, ARotorAtRestHasNoPressure) {
    RunInput input = emptySystem(wideBox);
    addMolecules(input, {{{8, 0, 0}, {}, 0, "A"}, {{8, 0, 0}, {}, 0, "B"}},
                 {{0.125F, 0.125F, 0.125F}, {0.25F, 0.125F, 0.125F}}, 1);
    addInteraction(input, Function::Constraint, {0, 1}, {0.125});
    input.v = {{0, 1, 0}, {0, -1, 0}};
    input.parameters.continuation = false;
    const Report report = simulate(input).reports.at(0);
    EXPECT_NEAR(trace(report.kinetic), 8, 0.01);
    EXPECT_NEAR(trace(report.virial), trace(report.kinetic), 0.01);
}

// Atoms converge on one point, so lists overflow in the middle of the run and steps are repeated.
TEST_P(Dynamics, AListOverflowLeavesNoTrace) {
    RunInput input = idealGas(2000, 12, 0);
    for (std::size_t a = 0; a < input.x.size(); ++a) input.v[a] = -4.F * input.x[a];
    Parameters& p = input.parameters;
    p.tcoupl = mdp::Tcoupl::Berendsen; // at its slowest, and yet it counts every step that it sees
    p.nsttcouple = 1;
    p.temperatureGroups[0].tauT = 100;
    p.nsteps = p.nstxout = 110;
    const History history = simulate(input, ListPlan{10, 5, 1, 0.95, 1.2});
    EXPECT_GT(history.listOverflows, 2); // The first search alone may account for two.
    ASSERT_EQ(history.reports.size(), 111);

    const double scale = std::sqrt(1 - p.dt / 100);
    double travel = 0;
    for (int step = 1; step <= p.nsteps; ++step) travel += p.dt * std::pow(scale, step);
    const Frame& last = history.frames.at(1);
    for (std::size_t a = 0; a < input.x.size(); ++a)
        ASSERT_LT(norm(shortestImage(last.x[a].as<double>() - (1 - 4 * travel) * input.x[a].as<double>(), input.box)),
                  2e-4);
    const auto conserved = [](const Report& report) { return trace(report.kinetic) + report.couplingEnergy; };
    EXPECT_NEAR(conserved(history.reports.back()), conserved(history.reports.front()),
                1e-5 * conserved(history.reports.front()));
}

TEST_P(Dynamics, AnExplosionEndsWithTheStepAndTheAtom) {
    RunInput input = emptySystem(wideBox);
    addMolecules(input, {{{40, 1, 1}, {}, 0, "AR"}}, {{1, 1, 1}, {3, 3, 3}, {3, 3, 3}});
    usePme(input.parameters, {20, 20, 20}, 4, 1e-5);
    input.parameters.nsteps = 30;
    EXPECT_TRUE(failsWith("By step 0 the system has blown up: atom 3 (AR of MOL 3)", [&] { simulate(input); }));
}

TEST_P(Dynamics, ACollapsingBoxEndsTheRun) {
    RunInput input = idealGas(10, 2.2, 1);
    Parameters& p = input.parameters;
    p.pcoupl = mdp::Pcoupl::Berendsen;
    p.nstpcouple = 1;
    p.tauP = 1;
    p.refP = 1000.0 * DMat3::identity();
    p.compressibility = 0.01 * DMat3::identity();
    p.nsteps = 100;
    EXPECT_TRUE(failsWith("its box no longer suits a cut-off of 0.9 nm", [&] { simulate(input); }));
}

} // namespace
} // namespace mdmini
