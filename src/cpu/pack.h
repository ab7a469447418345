// Floats in a few SIMD registers, as wide as the flags that the including file is compiled with allow. It has what
// the formulas of physics/pair.h need. Each width has a namespace of its own, so that they can be linked together.
#pragma once

#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "cpu/simd.h"
#include "physics/vec.h"

namespace mdmini::MD_SIMD_LEVEL {

#if defined(__AVX512F__)
constexpr int laneCount = 16;
#elif defined(__AVX2__)
constexpr int laneCount = 8;
#else
constexpr int laneCount = 4;
#endif

/// A pair's force is a chain of a hundred cycles, longer than a processor looks ahead. Doing each operation on
/// several registers gives it other work meanwhile.
constexpr int packDepth = 2;

using Floats = float __attribute__((vector_size(4 * laneCount)));
using Integers = int __attribute__((vector_size(4 * laneCount)));

#define MD_EACH_REGISTER(result, expression) \
    MD_UNROLL                                \
    for (int r = 0; r < packDepth; ++r) (result)[r] = (expression)

/// All bits of a lane, or none.
struct Truths : std::array<Integers, packDepth> {
    MD_HD explicit Truths(bool all = false) { MD_EACH_REGISTER(*this, Integers{} - (all ? 1 : 0)); }
};

struct Pack : std::array<Floats, packDepth> {
    Pack() = default;
    MD_HD Pack(Floats each) { MD_EACH_REGISTER(*this, each); }
    MD_HD Pack(float all) : Pack(all - Floats{}) {}
};

/// Defines a function of two packs by what it does to register `r` of `a` and `b`.
// NOLINTBEGIN(bugprone-macro-parentheses): those are types
#define MD_REGISTERWISE(Result, name, First, Second, expression) \
    MD_HD Result name(const First& a, const Second& b) {         \
        Result result;                                           \
        MD_EACH_REGISTER(result, expression);                    \
        return result;                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

MD_REGISTERWISE(Pack, operator+, Pack, Pack, a[r] + b[r])
MD_REGISTERWISE(Pack, operator-, Pack, Pack, a[r] - b[r])
MD_REGISTERWISE(Pack, operator*, Pack, Pack, a[r] * b[r])
MD_REGISTERWISE(Pack, operator/, Pack, Pack, a[r] / b[r])
MD_REGISTERWISE(Truths, operator<, Pack, Pack, a[r] < b[r])
MD_REGISTERWISE(Truths, operator&&, Truths, Truths, a[r] & b[r])
MD_REGISTERWISE(Pack, keepIf, Truths, Pack, Floats(a[r] & Integers(b[r])))

MD_HD Pack select(const Truths& first, Pack a, const Pack& b) {
    MD_EACH_REGISTER(a, first[r] ? a[r] : b[r]);
    return a;
}

/// A bit for each lane, from the first register's first on.
MD_HD unsigned bitsOf(const Truths& truths) {
    unsigned bits = 0;
    for (unsigned r = 0; r < packDepth; ++r) {
#if defined(__AVX512F__)
        bits |= unsigned{_mm512_movepi32_mask(__m512i(truths[r]))} << (r * laneCount);
#elif defined(__AVX2__)
        bits |= static_cast<unsigned>(_mm256_movemask_ps(Floats(truths[r]))) << (r * laneCount);
#else
        for (unsigned lane = 0; lane < laneCount; ++lane)
            bits |= truths[r][lane] != 0 ? 1U << (r * laneCount + lane) : 0;
#endif
    }
    return bits;
}

MD_HD Pack positivePart(const Pack& value) { return keepIf(0 < value, value); }

template <class Function> MD_HD Pack mapLanes(Pack value, Function function) {
    for (Floats& lanes : value)
        for (int lane = 0; lane < laneCount; ++lane) lanes[lane] = function(lanes[lane]);
    return value;
}

MD_HD Pack exponential(const Pack& value) {
    return mapLanes(value, [](float lane) { return std::exp(lane); });
}

/// The processor's estimate and a step of Newton's method, which leaves about 2 ulp.
MD_HD Pack inverseSqrt(const Pack& value) {
    Pack guess;
#if defined(__AVX512F__)
    MD_EACH_REGISTER(guess, _mm512_maskz_rsqrt14_ps(0xFFFF, value[r]));
#elif defined(__AVX2__)
    MD_EACH_REGISTER(guess, _mm256_rsqrt_ps(value[r]));
#elif defined(__SSE2__)
    MD_EACH_REGISTER(guess, _mm_rsqrt_ps(value[r]));
#else
    guess = mapLanes(value, [](float lane) { return 1 / std::sqrt(lane); });
#endif
    return guess + (0.5F * guess) * (1 - (value * guess) * guess);
}

/// The divider has nothing else to do, so this costs less than an estimate and its refinement.
MD_HD Pack quickInverse(const Pack& value) { return 1 / value; }

/// Within each group of four lanes: 0 to 3 pick from `a`, and 4 to 7 from `b`.
template <int... Picks> MD_HD Floats shuffleQuads(Floats a, Floats b) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) __attribute__((always_inline)) {
        constexpr std::array picks{Picks...};
        return __builtin_shufflevector(a, b, (Lane / 4 * 4 + picks[Lane % 4] % 4 + picks[Lane % 4] / 4 * laneCount)...);
    }
    (std::make_integer_sequence<int, laneCount>{});
}

/// In each group of four lanes: the group's sums of x, y and z, and then a number without meaning.
MD_HD Floats sumQuads(Floats x, Floats y, Floats z) {
    const Floats xy = shuffleQuads<0, 4, 1, 5>(x, y) + shuffleQuads<2, 6, 3, 7>(x, y),
                 zz = z + shuffleQuads<2, 3, 2, 3>(z, z);
    return shuffleQuads<0, 1, 4, 4>(xy, zz) + shuffleQuads<2, 3, 5, 5>(xy, zz);
}

} // namespace mdmini::MD_SIMD_LEVEL
