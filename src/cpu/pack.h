// A SIMD register of floats, as wide as the flags that the including file is compiled with allow. It has what the
// formulas of physics/pair.h need. Each width has a namespace of its own, so that they can be linked together.
#pragma once

#include <bit>
#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "cpu/simd.h"
#include "physics/vec.h"

namespace mdmini::MD_SIMD_LEVEL {

#if defined(__AVX512F__)
constexpr int packWidth = 16;
#elif defined(__AVX2__)
constexpr int packWidth = 8;
#else
constexpr int packWidth = 4;
#endif

using Floats = float __attribute__((vector_size(4 * packWidth)));
using Integers = int __attribute__((vector_size(4 * packWidth)));

struct Truths {
    Integers lanes; // all bits or none

    explicit MD_HD Truths(Integers each) : lanes(each) {}
    explicit MD_HD Truths(bool all) : lanes(Integers{} - (all ? 1 : 0)) {}
    friend MD_HD Truths operator&&(Truths a, Truths b) { return Truths(a.lanes & b.lanes); }
};

struct Pack {
    Floats lanes;

    Pack() = default;
    MD_HD Pack(Floats each) : lanes(each) {}
    MD_HD Pack(float all) : lanes(all - Floats{}) {}

    friend MD_HD Pack operator+(Pack a, Pack b) { return a.lanes + b.lanes; }
    friend MD_HD Pack operator-(Pack a, Pack b) { return a.lanes - b.lanes; }
    friend MD_HD Pack operator*(Pack a, Pack b) { return a.lanes * b.lanes; }
    friend MD_HD Pack operator/(Pack a, Pack b) { return a.lanes / b.lanes; }
    friend MD_HD Truths operator<(Pack a, Pack b) { return Truths(a.lanes < b.lanes); }
    MD_HD void operator+=(Pack other) { lanes += other.lanes; }
};

MD_HD Pack select(Truths first, Pack a, Pack b) { return first.lanes ? a.lanes : b.lanes; }
MD_HD Pack keepIf(Truths holds, Pack value) {
    return std::bit_cast<Floats>(holds.lanes & std::bit_cast<Integers>(value.lanes));
}

MD_HD Pack positivePart(Pack value) { return value.lanes > 0 ? value.lanes : 0; }

template <class Function> MD_HD Pack mapLanes(Pack value, Function function) {
    for (int lane = 0; lane < packWidth; ++lane) value.lanes[lane] = function(value.lanes[lane]);
    return value;
}

MD_HD Pack exponential(Pack value) {
    return mapLanes(value, [](float lane) { return std::exp(lane); });
}

/// The processor's estimate and a step of Newton's method, which leaves about 2 ulp.
MD_HD Pack inverseSqrt(Pack value) {
#if defined(__AVX512F__)
    const Pack guess = Floats(_mm512_maskz_rsqrt14_ps(0xFFFF, value.lanes));
#elif defined(__AVX2__)
    const Pack guess = Floats(_mm256_rsqrt_ps(value.lanes));
#else
    const Pack guess = mapLanes(value, [](float lane) { return 1 / std::sqrt(lane); });
    if (packWidth == 4) return guess;
#endif
    return guess + (0.5F * guess) * (1 - (value * guess) * guess);
}

/// The divider has nothing else to do, so this costs less than an estimate and its refinement.
MD_HD Pack quickInverse(Pack value) { return 1 / value; }

/// Within each group of four lanes: 0 to 3 pick from `a`, and 4 to 7 from `b`.
template <int... Picks> MD_HD Pack shuffleQuads(Pack a, Pack b) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) __attribute__((always_inline)) {
        constexpr std::array picks{Picks...};
        return __builtin_shufflevector(a.lanes, b.lanes,
                                       (Lane / 4 * 4 + picks[Lane % 4] % 4 + picks[Lane % 4] / 4 * packWidth)...);
    }
    (std::make_integer_sequence<int, packWidth>{});
}

/// In each group of four lanes: the group's sums of x, y and z, and then a number without meaning.
MD_HD Pack sumQuads(Pack x, Pack y, Pack z) {
    const Pack xy = shuffleQuads<0, 4, 1, 5>(x, y) + shuffleQuads<2, 6, 3, 7>(x, y),
               zz = z + shuffleQuads<2, 3, 2, 3>(z, z);
    return shuffleQuads<0, 1, 4, 4>(xy, zz) + shuffleQuads<2, 3, 5, 5>(xy, zz);
}

} // namespace mdmini::MD_SIMD_LEVEL
