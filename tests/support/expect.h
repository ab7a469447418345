#pragma once

#include <random>
#include <string_view>

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/vec.h"

namespace mdmini {

/// Relative to the top of the source tree, from which the tests run.
constexpr const char* examplePath = "inputs/villin/villin.tpr";

inline testing::AssertionResult isNear(Vec3 actual, DVec3 expected, double tolerance) {
    if (norm(actual.as<double>() - expected) <= tolerance) return testing::AssertionSuccess();
    return testing::AssertionFailure() << fmt::format("({}, {}, {}) is not within {} of ({}, {}, {})", actual.x,
                                                      actual.y, actual.z, tolerance, expected.x, expected.y,
                                                      expected.z);
}

inline testing::AssertionResult hasPhrase(std::string_view text, std::string_view phrase) {
    if (text.find(phrase) != std::string_view::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message lacks \"" << phrase << "\": " << text;
}

template <class Action> testing::AssertionResult failsWith(std::string_view phrase, Action action) {
    try {
        action();
    } catch (const Error& error) {
        return hasPhrase(error.what(), phrase);
    }
    return testing::AssertionFailure() << "no error; expected \"" << phrase << '"';
}

/// Seeded, so that a failure repeats.
class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}

    double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(engine_); }
    int below(int limit) { return std::uniform_int_distribution(0, limit - 1)(engine_); }
    Vec3 inCube(double reach) {
        return DVec3{uniform(-reach, reach), uniform(-reach, reach), uniform(-reach, reach)}.as<float>();
    }
    Vec3 gaussian(double sigma) {
        std::normal_distribution normal(0.0, sigma);
        return DVec3{normal(engine_), normal(engine_), normal(engine_)}.as<float>();
    }

    /// With edges from `edge` to 1.3 times that, and any tilt that GROMACS allows.
    DMat3 triclinicBox(double edge) {
        const DVec3 d{edge * uniform(1, 1.3), edge * uniform(1, 1.3), edge * uniform(1, 1.3)};
        const DMat3 box{
            {d.x, 0, 0}, {d.x * uniform(-0.5, 0.5), d.y, 0}, {d.x * uniform(-0.5, 0.5), d.y * uniform(-0.5, 0.5), d.z}};
        return box.as<float>().as<double>();
    }

private:
    std::mt19937 engine_;
};

/// By trying every near image.
inline DVec3 shortestImage(DVec3 d, const DMat3& box) {
    for (int axis = 2; axis >= 0; --axis) d -= std::rint(d[axis] / box[axis][axis]) * box[axis];
    DVec3 best = d;
    for (int k = 0; k < 45; ++k) {
        const DVec3 image = d + IVec3{k % 5 - 2, k / 5 % 3 - 1, k / 15 - 1}.as<double>() * box;
        if (norm2(image) < norm2(best)) best = image;
    }
    return best;
}

} // namespace mdmini
