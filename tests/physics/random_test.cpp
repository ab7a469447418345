#include "physics/random.h"

#include <gtest/gtest.h>

namespace mdmini {
namespace {

// The known answers that the authors publish with Random123.
TEST(Random, PhiloxGivesItsKnownAnswers) {
    EXPECT_EQ(philox({0, 0, 0, 0}, 0), (RandomBits{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
    EXPECT_EQ(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
              (RandomBits{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

constexpr int draws = 40000;

TEST(Random, NormalsAreStandardAndUncorrelated) {
    DVec3 mean{};
    Tensor covariance{};
    for (int atom = 0; atom < draws; ++atom) {
        const Vec3 r = RandomStream(-5, RandomUse::Langevin, 1, atom).normals();
        mean += r.as<double>() / double{draws};
        addOuter(covariance, r / float{draws}, r);
    }
    EXPECT_LT(norm(mean), 0.02);
    for (std::size_t k = 0; k < covariance.size(); ++k) EXPECT_NEAR(covariance[k], k < 3 ? 1 : 0, 0.025);
}

TEST(Random, ChiSquaredHasItsMeanAndVariance) {
    for (const double degrees : {0.5, 1.0, 2.0, 7.3, 50000.0}) {
        double mean = 0, variance = 0;
        for (int step = 0; step < draws; ++step) {
            const double value = RandomStream(3, RandomUse::Thermostat, step, 0).chiSquared(degrees);
            mean += value / draws;
            variance += square(value - degrees) / draws;
        }
        EXPECT_NEAR(mean, degrees, 4 * std::sqrt(2 * degrees / draws));
        EXPECT_NEAR(variance / (2 * degrees), 1, 4 * std::sqrt((2 + 12 / degrees) / draws));
    }
}

} // namespace
} // namespace mdmini
