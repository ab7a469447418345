// The OpenMP loops that run operations. An operation that has a quicker form overloads `runItems`, or the two loops.
#pragma once

#include <functional>

#include <omp.h>

#include "device/cpu/simd.h"
#include "device/global_sums.h"
#include "device/items.h"

namespace mdmini {

/// So few items are not worth waking the threads for.
constexpr int fewItems = 256;

/// Adds one thread's values to the global sums, from `column` on.
template <class Values> void postValues(const GlobalSums& globalSums, int column, const Values& values) {
    for (const double value : values) globalSums.add(omp_get_thread_num(), column++, value);
}

/// Returns the calling thread's share of `count` items.
inline Span ownShare(int count) { return evenShare(count, omp_get_thread_num(), omp_get_num_threads()); }

template <class Op> MD_MULTIVERSION void runItems(const Op& op, const Items items, Span places) {
    for (int i = places.begin; i < places.end; ++i) op(items[i]);
}

template <class Op> void forEachOnCpu(Items items, const Op& op) {
    const int count = items.size();
#pragma omp parallel if (count > fewItems)
    runItems(op, items, ownShare(count));
}

template <class Op> void sumOnCpu(Items items, const Op& op, const GlobalSums& globalSums, int column) {
    const int count = items.size();
#pragma omp parallel if (count > fewItems)
    {
        using Result = decltype(op(0));
        std::array<double, Result{}.size()> sums{};
#pragma omp for schedule(static)
        for (int i = 0; i < count; ++i) std::ranges::transform(sums, op(items[i]), sums.begin(), std::plus{});
        for (int k = 0; k < std::ssize(sums); ++k)
            globalSums.add(omp_get_thread_num(), columnOf<Result>(column, k), sums[k]);
    }
}

} // namespace mdmini
