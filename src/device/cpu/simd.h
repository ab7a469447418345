// Chooses the CPU's SIMD instructions when the program runs.
#pragma once

/// Compiles a function twice, and lets the loader pick the AVX2 and FMA version on a CPU that has them.
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define MD_MULTIVERSION __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define MD_MULTIVERSION
#endif

/// Forces a lambda in a hot loop to be inlined.
#define MD_INLINED __attribute__((always_inline))

namespace mdmini {

using Quad = float __attribute__((vector_size(16)));
using Octet = float __attribute__((vector_size(32)));

enum class SimdLevel { Baseline, Avx2, Avx512 };

/// Returns the level for the pair, bonded and update kernels: this CPU's widest, unless MDMINI_SIMD names a narrower
/// one.
SimdLevel simdLevel();
const char* nameOf(SimdLevel level);

/// Returns `pick.operator()<simdLevel()>()`.
template <class Pick> auto pickForCpu(Pick pick) {
#ifdef __x86_64__
    if (simdLevel() == SimdLevel::Avx512) return pick.template operator()<SimdLevel::Avx512>();
    if (simdLevel() == SimdLevel::Avx2) return pick.template operator()<SimdLevel::Avx2>();
#endif
    return pick.template operator()<SimdLevel::Baseline>();
}

} // namespace mdmini
