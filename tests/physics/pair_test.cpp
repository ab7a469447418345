#include "model/nonbonded.h"
#include "support/systems.h"

namespace mdmini {
namespace {

Parameters settings() { return emptySystem({}).parameters; }
PairSettings lawOf(const Parameters& p) { return makePairSettings(p, EwaldPlan(p)); }

PairTerm<float> coulombAt(const PairSettings& law, double r, bool included) {
    PairTerm<float> term{};
    withPairVariant(law, [&]<CoulombKernel Coulomb, LjKernel>() {
        term = coulombPair<Coulomb, float>(law, {static_cast<float>(r * r), included}, 1);
    });
    return term;
}

// The fit is made anew for each input, so it must be sound for any cut-off and tolerance.
TEST(PairSettings, TheEwaldFitMatchesErfForAnyTolerance) {
    Dice dice(8);
    for (int trial = 0; trial < 150; ++trial) {
        Parameters p = settings();
        p.rcoulomb = dice.uniform(0.5, 3);
        usePme(p, {}, 4, trial == 0 ? 1e-5 : std::pow(10, dice.uniform(-14, -1)));
        const PairSettings law = lawOf(p);
        const double beta = EwaldPlan(p).coulomb->beta;
        ASSERT_NEAR(std::erfc(beta * p.rcoulomb) / p.ewaldRtol, 1, 1e-9);
        for (int k = 1; k <= 500; ++k) {
            const double r = p.rcoulomb * k / 500, energy = -std::erf(beta * r) / r;
            const double forceOverR = (2 * beta / std::sqrt(pi) * std::exp(-square(beta * r)) + energy) / (r * r);
            const PairTerm term = coulombAt(law, r, false);
            ASSERT_NEAR(term.energy, energy, 1e-6 * beta) << "ewald-rtol " << p.ewaldRtol;
            ASSERT_NEAR(term.forceOverR, forceOverR, 5e-7 * cube(beta)) << "ewald-rtol " << p.ewaldRtol;
        }
    }
}

TEST(PairSettings, ShiftedCoulombVanishesAtTheCutoff) {
    Parameters p = settings();
    EXPECT_NEAR(coulombAt(lawOf(p), 0.9, true).forceOverR, 0, 1e-6); // for an infinite epsilon-rf
    for (const auto type : {mdp::CoulombType::ReactionField, mdp::CoulombType::Cutoff, mdp::CoulombType::Pme}) {
        p.coulombType = type;
        p.ewaldRtol = 1e-3;
        EXPECT_NEAR(coulombAt(lawOf(p), 0.9, true).energy, 0, 1e-6);
    }
}

PairTerm<float> ljAt(const PairSettings& law, double r, bool included = true) {
    return ljPair<LjKernel::General, float>(law, {static_cast<float>(r * r), included},
                                            ljCoefficients(law, LjPair{6 * 6e-3F, 12 * 1e-5F}, 5e-3F));
}

TEST(PairSettings, EveryLjModifierVanishesAtTheCutoffAndGivesItsGradient) {
    for (int variant = 0; variant < 4; ++variant) {
        Parameters p = settings();
        p.rvdwSwitch = 0.6;
        p.ewaldRtolLj = 1e-3;
        if (variant == 1) p.vdwModifier = mdp::Modifier::ForceSwitch;
        if (variant == 2) p.vdwModifier = mdp::Modifier::PotentialSwitch;
        if (variant == 3) p.vdwType = mdp::VdwType::Pme;
        const PairSettings law = lawOf(p);
        EXPECT_NEAR(ljAt(law, 0.899999).energy, 0, 1e-6) << variant;
        for (int k = 0; k < 50; ++k) {
            const double r = 0.395 + 0.01 * k, h = 2e-4;
            const double force = (ljAt(law, r - h).energy - ljAt(law, r + h).energy) / (2 * h);
            ASSERT_NEAR(ljAt(law, r).forceOverR * r, force, 1e-4 + 2e-3 * std::abs(force)) << variant << " at " << r;
        }
    }
}

TEST(PairSettings, AnExcludedPairGetsBackItsShareOfTheDispersionMesh) {
    Parameters p = settings();
    p.vdwType = mdp::VdwType::Pme;
    p.ewaldRtolLj = 1e-3;
    for (const double r : {0.02, 0.1, 0.35, 0.4, 0.85}) {
        const double z = square(EwaldPlan(p).dispersion->gamma * r),
                     expected = 5e-3 * (1 - std::exp(-z) * (1 + z + z * z / 2)) / std::pow(r, 6);
        EXPECT_NEAR(ljAt(lawOf(p), r, false).energy, expected, 2e-6 * expected) << r;
    }
}

} // namespace
} // namespace mdmini
