#include "run/minimisers/directions.h"

#include <random>

#include <gtest/gtest.h>

namespace mdmini {
namespace {

/// Returns the distance from the minimum of a quadratic in six dimensions, after six exact line searches.
template <class Turn> double distanceAfterSixSearches(unsigned seed, Turn turn) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> uniform(1, 9);
    const auto draw = [&] { return Vec3{uniform(random), uniform(random), uniform(random)}; };
    const AtomVectors stiffness{draw(), draw()};
    const auto forcesAt = [&](const AtomVectors& x) {
        return AtomVectors{-1.F * elementwise(stiffness[0], x[0]), -1.F * elementwise(stiffness[1], x[1])};
    };
    AtomVectors x{draw(), draw()}, direction = forcesAt(x);
    for (int search = 0; search < 6; ++search) {
        const AtomVectors before = forcesAt(x);
        const double length = -dot(before, direction) / dot(forcesAt(direction), direction);
        for (const int atom : {0, 1}) x[atom] += static_cast<float>(length) * direction[atom];
        direction = turn(length, direction, before, forcesAt(x));
    }
    return std::sqrt(dot(x, x));
}

TEST(Directions, ReachTheMinimumOfAQuadraticInAsManySearchesAsItHasDimensions) {
    for (unsigned seed = 0; seed < 10; ++seed) {
        EXPECT_LT(
            distanceAfterSixSearches(seed, [](double, const auto& along, const auto& before,
                                              const auto& now) { return conjugateDirection(now, before, along); }),
            1e-4);
        InverseHessian hessian(3);
        EXPECT_LT(distanceAfterSixSearches(seed,
                                           [&](double length, const auto& along, const auto& before, const auto& now) {
                                               hessian.learn(length, along, before, now);
                                               return hessian.times(now);
                                           }),
                  1e-4);
    }
}

} // namespace
} // namespace mdmini
