// What the threads of a warp do together. All 32 must take part.
#pragma once

#include "step/ledger.h"

namespace mdmini::kernels {

constexpr int warpLanes = 32;
constexpr unsigned allLanes = ~0U;

__device__ inline int threadIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int laneIndex() { return threadIdx.x % warpLanes; }
/// Passing it through a shuffle tells the compiler that it is uniform, which keeps barriers out of inner loops.
__device__ inline int warpIndex() { return __shfl_sync(allLanes, threadIndex() / warpLanes, 0); }

/// Gives each lane that has an item the next place after `count`, and advances `count` for the whole warp.
__device__ inline int claimPlace(bool hasItem, int& count) {
    const unsigned takers = __ballot_sync(allLanes, hasItem);
    const int place = count + __popc(takers & ((1U << laneIndex()) - 1));
    count += __popc(takers);
    return place;
}

/// Adds the warp's sum to the ledger.
template <class Real> __device__ void post(const Ledger& ledger, int column, Real value) {
    MD_UNROLL
    for (int stride = warpLanes / 2; stride > 0; stride /= 2) value += __shfl_xor_sync(allLanes, value, stride);
    if (laneIndex() == 0 && value != 0) atomicAdd(ledger.row(threadIndex() / warpLanes) + column, static_cast<double>(value));
}

template <class Real, std::size_t N> __device__ void post(const Ledger& ledger, int column, const std::array<Real, N>& values) {
    MD_UNROLL
    for (int k = 0; k < static_cast<int>(N); ++k) post(ledger, column + k, values[k]);
}

} // namespace mdmini::kernels
