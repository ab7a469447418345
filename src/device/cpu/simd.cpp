#include "device/cpu/simd.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <strings.h>

#include "base/error.h"

namespace mdmini {
namespace {

SimdLevel widestLevel() {
#ifdef __x86_64__
    const bool hasAvx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (hasAvx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) return SimdLevel::Avx512;
    if (hasAvx2) return SimdLevel::Avx2;
#endif
    return SimdLevel::Baseline;
}

} // namespace

SimdLevel simdLevel() {
    const char* limit = std::getenv("MDMINI_SIMD");
    if (limit == nullptr || *limit == '\0') return widestLevel();
    for (const SimdLevel level : {SimdLevel::Baseline, SimdLevel::Avx2, SimdLevel::Avx512})
        if (strcasecmp(limit, nameOf(level)) == 0) return std::min(level, widestLevel());
    throw Error("MDMINI_SIMD takes baseline, AVX2 or AVX-512, not \"{}\".", limit);
}

const char* nameOf(SimdLevel level) {
    constexpr std::array names{"baseline", "AVX2", "AVX-512"};
    return names.at(static_cast<int>(level));
}

} // namespace mdmini
