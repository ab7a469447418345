#include "model/list_plan.h"

#include "io/tpr.h"
#include "run/list_review.h"
#include "support/systems.h"

namespace mdmini {
namespace {

constexpr ListCosts costs{2, 0.3, 0, 0};

ListPlan planFor(RunInput input, int nstlist) {
    const Model model(std::move(input));
    return ListReview(model, {model, costs, nstlist}, {}, false).plan();
}

// gmx grompp 2022.5 prints these radii for a 1x1 list of the example, with nstlist = 10 and 40.
TEST(ListBuffer, APlainAtomPairListGetsGromppsRadius) {
    const Model model(readTpr(examplePath));
    const BufferEstimate estimate(model, 1);
    EXPECT_NEAR(estimate.radiusFor({300, model.startDensity}, 10, 0.005, -1), 0.935, 0.003);
    EXPECT_NEAR(estimate.radiusFor({300, model.startDensity}, 40, 0.005, -1), 1.107, 0.003);
}

// Pooling must err on the safe side, and not by much.
TEST(ListBuffer, ManyMassesNeedARadiusBetweenThoseOfTheirExtremes) {
    const auto radiusFor = [](double lightest, double heaviest) {
        RunInput input = emptySystem(DMat3::diagonal({4, 4, 4}));
        constexpr int count = 3000;
        std::vector<Atom> atoms(count, {{1, 0, 1}, {}, 0, "A"});
        for (int a = 0; a < count; ++a) atoms[a].mass = lightest + (heaviest - lightest) * a / count;
        addMolecules(input, atoms, std::vector<Vec3>(count));
        const Model model(input);
        return BufferEstimate(model, 1).radiusFor({300, 25}, 100, 1e-4, -1);
    };
    EXPECT_GT(radiusFor(10, 100), radiusFor(55, 55) + 0.02);
    EXPECT_LT(radiusFor(10, 100), radiusFor(10, 10) - 0.02);
}

// A bandwidth at which the potential has hardly any curvature at the cut-off is no reason for a thin buffer.
TEST(ListBuffer, APolynomialSplitCountsItsPotentialWellInsideTheCutoff) {
    Model model(readTpr(examplePath));
    const auto radiusFor = [&](double bandwidth) {
        EwaldPlan plan(model.input.parameters);
        plan.coulomb = {.cutoff = 0.9, .polynomial = Prolate(bandwidth, splitDegree)};
        model.nonbonded = NonbondedModel(model.input, model.atoms, plan);
        return BufferEstimate(model, 1).coulombRadiusFor({300, model.startDensity}, 100, 0.005);
    };
    // At 14.4 the curvature is a twentieth of that at 12.4, but 0.1 nm further in the potential is still 0.4 of it.
    EXPECT_GT(radiusFor(14.4), radiusFor(12.4) - 0.07);
    EXPECT_LT(radiusFor(14.4), radiusFor(12.4));
}

TEST(ListPlan, ATighterToleranceWidensTheLists) {
    RunInput input = readTpr(examplePath);
    const ListPlan usual = planFor(input, 40);
    EXPECT_EQ(usual.outerLifetime, 40);
    input.parameters.bufferPressureTolerance = 0.001;
    EXPECT_GT(planFor(input, 40).outerRadius, usual.outerRadius + 0.02);
    input.parameters.bufferPressureTolerance = -1;
    input.parameters.bufferTolerance = 1e-5;
    EXPECT_GT(planFor(input, 40).outerRadius, usual.outerRadius + 0.05);
}

TEST(ListPlan, WithoutAThermostatTheRadiusComesFromTheVelocities) {
    const RunInput coupled = readTpr(examplePath);
    RunInput free = coupled;
    free.parameters.tcoupl = mdp::Tcoupl::No;
    const auto settledRadius = [&](float speed) {
        const Model model(free);
        ListReview lists(model, {model, costs, 40}, {}, false);
        State state;
        state.box = free.box;
        state.x = free.x;
        for (const Vec3 v : free.v) state.v.push_back(speed * v);
        Ranks one;
        EXPECT_TRUE(lists.review(state, one));
        return lists.plan().outerRadius;
    };
    EXPECT_NEAR(settledRadius(1), planFor(coupled, 40).outerRadius, 0.005);
    EXPECT_LT(settledRadius(0.5), planFor(coupled, 40).outerRadius - 0.05);
    EXPECT_LE(planFor(free, 0).outerLifetime, 10); // until the system has shown that it keeps its temperature
}

TEST(ListPlan, AReviewSeesAGasCondenseAtConstantVolume) {
    RunInput input = idealGas(4000, 12, 300);
    input.parameters.bufferTolerance = 0.005;
    input.parameters.tcoupl = mdp::Tcoupl::VRescale;
    input.parameters.temperatureGroups[0].tauT = 1;
    const Model model(input);
    ListReview lists(model, {model, costs, 0}, {}, false);
    State state;
    state.box = input.box;
    state.x = input.x;
    state.v = input.v;
    Ranks one;
    EXPECT_FALSE(lists.isDue(1000));
    EXPECT_FALSE(lists.review(state, one));
    for (Vec3& x : state.x) x = 0.3F * x;
    EXPECT_TRUE(lists.isDue(20000));
    EXPECT_TRUE(lists.review(state, one));
    EXPECT_NEAR(lists.plan().density, 4000 / cube(3.6), 10);
}

TEST(ListPlan, ALifetimeThatTheBoxCannotHoldGivesWayToTheCheapest) {
    const RunInput input = readTpr(examplePath);
    EXPECT_EQ(planFor(input, 5000).outerLifetime, planFor(input, 0).outerLifetime);
}

TEST(ListPlan, WithoutAToleranceTheStoredValuesHold) {
    RunInput input = idealGas(20, 4, 300);
    input.parameters.rlist = 1.25;
    const ListPlan plan = planStoredLists(Model(input));
    EXPECT_EQ(std::tuple(plan.outerLifetime, plan.outerRadius, plan.innerRadius), std::tuple(10, 1.25, 1.25));
}

} // namespace
} // namespace mdmini
