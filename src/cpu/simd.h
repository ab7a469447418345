#pragma once

/// Compiles a function twice, and lets the loader pick the AVX2 and FMA version on a CPU that has them.
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define MD_MULTIVERSION __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define MD_MULTIVERSION
#endif

namespace mdmini {

enum class SimdLevel { Baseline, Avx2, Avx512 };

/// The widest that this CPU has.
inline SimdLevel simdLevel() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) return SimdLevel::Avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return SimdLevel::Avx2;
#endif
    return SimdLevel::Baseline;
}

inline const char* nameOf(SimdLevel level) {
    if (level == SimdLevel::Baseline) return "baseline";
    return level == SimdLevel::Avx2 ? "AVX2" : "AVX-512";
}

} // namespace mdmini
