// Defines a pack of floats in a SIMD register, with the operations that the formulas of src/physics need. It is as wide
// as the compiler flags of the including file allow. Each width has a namespace of its own, so that all can be linked
// together.
#pragma once

#include <bit>
#include <cstring>
#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "base/vec.h"
#include "device/cpu/simd.h"

namespace mdmini::MD_SIMD_LEVEL {

#if defined(__AVX512F__)
constexpr int laneCount = 16;
#elif defined(__AVX2__)
constexpr int laneCount = 8;
#else
constexpr int laneCount = 4;
#endif

using Floats = float __attribute__((vector_size(4 * laneCount)));
using Integers = int __attribute__((vector_size(4 * laneCount)));

/// A truth value for each lane. A lane has either all of its bits set or none.
struct LaneMask {
    MD_HD explicit LaneMask(bool all) : lanes(Integers{} - (all ? 1 : 0)) {}
    MD_HD LaneMask(Integers each) : lanes(each) {}

    Integers lanes;
};

/// A register of floats. It is a struct so that templates can make one from a number, and find the functions below.
struct Pack {
    Pack() = default;
    MD_HD Pack(Floats each) : lanes(each) {}
    MD_HD Pack(float all) : lanes(all - Floats{}) {}

    Floats lanes;
};

MD_HD Pack operator-(Pack a) { return -a.lanes; }
MD_HD Pack operator+(Pack a, Pack b) { return a.lanes + b.lanes; }
MD_HD Pack operator-(Pack a, Pack b) { return a.lanes - b.lanes; }
MD_HD Pack operator*(Pack a, Pack b) { return a.lanes * b.lanes; }
MD_HD Pack operator/(Pack a, Pack b) { return a.lanes / b.lanes; }
MD_HD void operator+=(Pack& a, Pack b) { a = a + b; }
MD_HD void operator-=(Pack& a, Pack b) { a = a - b; }
MD_HD void operator*=(Pack& a, Pack b) { a = a * b; }
MD_HD LaneMask operator<(Pack a, Pack b) { return a.lanes < b.lanes; }
MD_HD LaneMask operator&&(LaneMask a, LaneMask b) { return a.lanes & b.lanes; }
MD_HD Pack keepIf(LaneMask holds, Pack value) { return Floats(holds.lanes & Integers(value.lanes)); }
MD_HD Pack select(LaneMask first, Pack a, Pack b) { return first.lanes ? a.lanes : b.lanes; }

MD_HD Pack lesser(Pack a, Pack b) { return a.lanes < b.lanes ? a.lanes : b.lanes; }
MD_HD Pack positivePart(Pack value) { return keepIf(0 < value, value); }

template <class Function> MD_HD Pack mapLanes(Pack value, Function function) {
    for (int lane = 0; lane < laneCount; ++lane) value.lanes[lane] = function(value.lanes[lane]);
    return value;
}

MD_HD Pack exponential(Pack value) {
    return mapLanes(value, [](float lane) { return std::exp(lane); });
}

MD_HD Pack sqrt(Pack value) {
    return mapLanes(value, [](float lane) { return std::sqrt(lane); });
}

/// Refines the processor's estimate by one step of Newton's method, which leaves an error of about 2 ulp.
MD_HD Pack inverseSqrt(Pack value) {
#if defined(__AVX512F__)
    const Pack guess = _mm512_maskz_rsqrt14_ps(0xFFFF, value.lanes);
#elif defined(__AVX2__)
    const Pack guess = _mm256_rsqrt_ps(value.lanes);
#elif defined(__SSE2__)
    const Pack guess = _mm_rsqrt_ps(value.lanes);
#else
    const Pack guess = mapLanes(value, [](float lane) { return 1 / std::sqrt(lane); });
#endif
    // Taking 1 off the exponent halves the guess without a multiplication, of which the pair loop has too many.
    const Pack half = Floats(Integers(guess.lanes) - (1 << 23));
    return guess + half * (1 - (value * guess) * guess);
}

/// The divider has nothing else to do, so this costs less than an estimate and its refinement.
MD_HD Pack quickInverse(Pack value) { return 1 / value; }

/// Returns a number whose bit k is set if the mask holds in lane k.
MD_HD unsigned bitsOf(LaneMask mask) {
#if defined(__AVX512F__)
    return _mm512_movepi32_mask(__m512i(mask.lanes));
#elif defined(__AVX2__)
    return _mm256_movemask_ps(Floats(mask.lanes));
#else
    unsigned bits = 0;
    for (unsigned lane = 0; lane < laneCount; ++lane) bits |= mask.lanes[lane] != 0 ? 1U << lane : 0;
    return bits;
#endif
}

MD_HD bool allOf(LaneMask mask) { return bitsOf(mask) == (1U << unsigned{laneCount}) - 1; }

/// Returns the register whose groups of four lanes are `quadAt(0)`, `quadAt(4)` and so on.
template <class QuadAt> MD_HD Floats joinQuads(QuadAt quadAt) {
#if defined(__AVX512F__)
    return _mm512_maskz_insertf32x8(0xFFFF, _mm512_castps256_ps512(_mm256_set_m128(quadAt(4), quadAt(0))),
                                    _mm256_set_m128(quadAt(12), quadAt(8)), 1);
#elif defined(__AVX2__)
    return _mm256_set_m128(quadAt(4), quadAt(0));
#else
    return quadAt(0);
#endif
}

/// Undoes `joinQuads`: it calls `take(0, quad)`, `take(4, quad)` and so on.
template <int First = 0, class Take> MD_HD void splitQuads(Floats lanes, Take take) {
    take(First, __builtin_shufflevector(lanes, lanes, First, First + 1, First + 2, First + 3));
    if constexpr (First + 4 < laneCount) splitQuads<First + 4>(lanes, take);
}

/// Shuffles within each group of four lanes. Picks of 0 to 3 take from `a`, and picks of 4 to 7 from `b`.
template <int... Picks> MD_HD Floats shuffleQuads(Floats a, Floats b) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) MD_INLINED {
        constexpr std::array picks{Picks...};
        return __builtin_shufflevector(a, b, (Lane / 4 * 4 + picks[Lane % 4] % 4 + picks[Lane % 4] / 4 * laneCount)...);
    }
    (std::make_integer_sequence<int, laneCount>{});
}

/// Transposes within each group of four lanes: lane k of register r becomes lane r of register k.
MD_HD std::array<Floats, 4> transposeQuads(Floats a, Floats b, Floats c, Floats d) {
    const Floats abLow = shuffleQuads<0, 1, 4, 5>(a, b), abHigh = shuffleQuads<2, 3, 6, 7>(a, b);
    const Floats cdLow = shuffleQuads<0, 1, 4, 5>(c, d), cdHigh = shuffleQuads<2, 3, 6, 7>(c, d);
    return {shuffleQuads<0, 2, 4, 6>(abLow, cdLow), shuffleQuads<1, 3, 5, 7>(abLow, cdLow),
            shuffleQuads<0, 2, 4, 6>(abHigh, cdHigh), shuffleQuads<1, 3, 5, 7>(abHigh, cdHigh)};
}

template <class Value> MD_HD Value load(const void* from) {
    Value value;
    std::memcpy(&value, from, sizeof(value));
    return value;
}

/// Returns a register for each of the four numbers of `quadAt(lane)`.
template <class QuadAt> MD_HD std::array<Floats, 4> gatherQuads(QuadAt quadAt) {
    const auto everyFourth = [&](int first) MD_INLINED {
        return joinQuads([&](int lane) MD_INLINED { return quadAt(first + lane); });
    };
    return transposeQuads(everyFourth(0), everyFourth(1), everyFourth(2), everyFourth(3));
}

/// Adds a vector to `total`. This and the next function leave a meaningless number in its `w`.
MD_HD void addTo(Float4& total, Quad vector) { total = std::bit_cast<Float4>(load<Quad>(&total) + vector); }

/// Adds each lane's vector to `*totalAt(lane)`.
template <class TotalAt> MD_HD void scatterSums(Floats x, Floats y, Floats z, TotalAt totalAt) {
    const std::array<Floats, 4> quads = transposeQuads(x, y, z, z);
    MD_UNROLL
    for (int first = 0; first < 4; ++first)
        splitQuads(quads[first], [&](int lane, Quad vector) MD_INLINED { addTo(*totalAt(first + lane), vector); });
}

} // namespace mdmini::MD_SIMD_LEVEL
