// This file makes counter-based random numbers, which are the same on every back end and in any order of evaluation.
#pragma once

#include <cstdint>

#include "base/constants.h"
#include "base/vec.h"

namespace mdmini {

using RandomBits = std::array<std::uint32_t, 4>;

/// Returns 128 random bits by Philox4x32-10, from Salmon, Moraes, Dror and Shaw, Proc. SC11 (2011).
MD_HD RandomBits philox(RandomBits counter, std::uint64_t key) {
    auto low = static_cast<std::uint32_t>(key), high = static_cast<std::uint32_t>(key >> 32U);
    MD_UNROLL
    for (int round = 0; round < 10; ++round) {
        const std::uint64_t a = std::uint64_t{0xD2511F53} * counter[0], b = std::uint64_t{0xCD9E8D57} * counter[2];
        counter = {static_cast<std::uint32_t>(b >> 32U) ^ counter[1] ^ low, static_cast<std::uint32_t>(b),
                   static_cast<std::uint32_t>(a >> 32U) ^ counter[3] ^ high, static_cast<std::uint32_t>(a)};
        low += 0x9E3779B9;
        high += 0xBB67AE85;
    }
    return counter;
}

enum class RandomUse : std::uint32_t { Thermostat, Barostat, Langevin, ReplicaExchange };

/// A RandomStream gives the random numbers of one atom or group (`index`) on one step. They depend only on the
/// constructor's arguments, so a repeated step draws the same ones.
class RandomStream {
public:
    MD_HD RandomStream(std::int64_t seed, RandomUse use, std::int64_t step, int index)
        : key_(static_cast<std::uint64_t>(seed)), counter_{static_cast<std::uint32_t>(step),
                                                           static_cast<std::uint32_t>(
                                                               static_cast<std::uint64_t>(step) >> 32U),
                                                           static_cast<std::uint32_t>(index),
                                                           static_cast<std::uint32_t>(use) << 24U} {}

    /// Returns three independent standard normal numbers, by the Box-Muller transform.
    MD_HD Vec3 normals() {
        const RandomBits bits = next();
        const float first = std::sqrt(-2 * std::log(toUnit(bits[0]))), firstAngle = 2 * piF * toUnit(bits[1]);
        const float second = std::sqrt(-2 * std::log(toUnit(bits[2]))), secondAngle = 2 * piF * toUnit(bits[3]);
        return {first * std::cos(firstAngle), first * std::sin(firstAngle), second * std::cos(secondAngle)};
    }

    /// Returns a number that is uniform in (0, 1].
    MD_HD float uniform() { return toUnit(next()[0]); }

    /// Returns a sum of `degrees` squared normal numbers; `degrees` may be fractional. It is drawn as twice a gamma
    /// variate, by the method of Marsaglia and Tsang, ACM Trans. Math. Softw. 26, 363 (2000).
    MD_HD double chiSquared(double degrees) {
        if (degrees <= 0) return 0;
        const double shape = degrees / 2;
        const double boost = shape < 1 ? std::pow(static_cast<double>(uniform()), 1 / shape) : 1;
        const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
        while (true) {
            const double x = normals().x, v = cube(1 + x / std::sqrt(9 * d));
            if (v > 0 && std::log(uniform()) < x * x / 2 + d * (1 - v + std::log(v))) return 2 * d * v * boost;
        }
    }

private:
    MD_HD static float toUnit(std::uint32_t bits) { return (static_cast<float>(bits) + 0.5F) * 0x1p-32F; }

    MD_HD RandomBits next() {
        ++counter_[3];
        return philox(counter_, key_);
    }

    std::uint64_t key_;
    RandomBits counter_;
};

} // namespace mdmini
