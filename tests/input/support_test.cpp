#include "input/support.h"

#include "support/systems.h"

namespace mdmini {
namespace {

TEST(Support, GivesAllReasonsAtOnce) {
    RunInput input = idealGas(2, 4, 300);
    EXPECT_TRUE(unsupportedFeatures(input).empty());
    input.parameters.otherMethods = {"pull"};
    input.parameters.integrator = static_cast<mdp::Integrator>(3);
    input.parameters.coulombType = static_cast<mdp::CoulombType>(99);
    input.topology.repulsionPower = 9;
    addInteraction(input, Function::OrientationRestraint, {0, 0}, {});
    for (const char* phrase :
         {"pull", "integrator = bd", "coulombtype = number 99", "repulsion power of 9", "orientation_restraints"})
        EXPECT_TRUE(failsWith(phrase, [&] { requireSupported(input, "a.tpr"); }));
}

TEST(Support, AnUnusedMoleculeTypeIsNoReason) {
    RunInput input = idealGas(2, 4, 300);
    addMolecules(input, {{{1, 0, 0}, ParticleType::Shell, 0, "S"}}, {});
    addInteraction(input, Function::Polarization, {0, 0}, {});
    EXPECT_TRUE(unsupportedFeatures(input).empty());
}

TEST(Support, ABoxMustHoldTwoCutoffs) {
    EXPECT_TRUE(failsWith("cut-off of 0.850 nm at most", [] { requireSupported(idealGas(2, 1.7, 300), "a.tpr"); }));
}

} // namespace
} // namespace mdmini
