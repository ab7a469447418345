#include "system/list_plan.h"

#include "io/tpr.h"
#include "support/systems.h"
#include "system/list_buffer.h"
#include "system/model.h"

namespace mdmini {
namespace {

ListPlan planFor(RunInput input, int nstlist) {
    const Model model(std::move(input));
    return planLists(model.input, model.atoms, model.sites, {2, 0.3, 0}, nstlist);
}

// gmx grompp 2022.5 prints these radii for a 1x1 list of the example, with nstlist = 10 and 40.
TEST(ListBuffer, APlainAtomPairListGetsGromppsRadius) {
    const Model model(readTpr(examplePath));
    const BufferEstimate estimate(model.input, model.atoms, model.sites, 1);
    EXPECT_NEAR(estimate.radiusFor(10, 0.005, -1), 0.935, 0.003);
    EXPECT_NEAR(estimate.radiusFor(40, 0.005, -1), 1.107, 0.003);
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
    RunInput input = readTpr(examplePath);
    const double coupled = planFor(input, 40).outerRadius;
    input.parameters.tcoupl = mdp::Tcoupl::No;
    EXPECT_NEAR(planFor(input, 40).outerRadius, coupled, 0.005);
    for (Vec3& v : input.v) v = 0.5F * v;
    EXPECT_LT(planFor(input, 40).outerRadius, coupled - 0.05);
}

TEST(ListPlan, WithoutAToleranceTheStoredValuesHold) {
    RunInput input = idealGas(20, 4, 300);
    input.parameters.rlist = 1.25;
    const ListPlan plan = planFor(input, 0);
    EXPECT_EQ(std::tuple(plan.outerLifetime, plan.outerRadius, plan.innerRadius), std::tuple(10, 1.25, 1.25));
    EXPECT_EQ(planFor(input, 20).outerLifetime, 10);
}

TEST(ListPlan, ALifetimeThatTheBoxCannotHoldGivesWayToTheCheapest) {
    const RunInput input = readTpr(examplePath);
    EXPECT_EQ(planFor(input, 5000).outerLifetime, planFor(input, 0).outerLifetime);
}

} // namespace
} // namespace mdmini
