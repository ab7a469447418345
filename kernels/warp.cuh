// This file has what the threads of a warp do together. All 32 must take part in any function that shuffles or votes.
#pragma once

#include "device/global_sums.h"

namespace mdmini::kernels {

constexpr int warpLanes = 32;
constexpr unsigned allLanes = ~0U;

__device__ inline int threadIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int laneIndex() { return threadIdx.x % warpLanes; }
/// Returns the warp's number. The shuffle tells the compiler that it is uniform, which keeps barriers out of loops.
__device__ inline int warpIndex() { return __shfl_sync(allLanes, threadIndex() / warpLanes, 0); }

/// Returns a pointer to global memory as it is. The compiler would otherwise work it out anew for every use in a loop.
template <class T> __device__ T* keptInRegisters(T* pointer) {
    asm("" : "+l"(pointer));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

/// Gives each lane that has an item the next place after `count`, and advances `count` for the whole warp.
__device__ inline int claimPlace(bool hasItem, int& count) {
    const unsigned takers = __ballot_sync(allLanes, hasItem);
    const int place = count + __popc(takers & ((1U << laneIndex()) - 1));
    count += __popc(takers);
    return place;
}

template <class T> __device__ Vector<T> shuffle(Vector<T> v, int lane) {
    return {__shfl_sync(allLanes, v.x, lane), __shfl_sync(allLanes, v.y, lane), __shfl_sync(allLanes, v.z, lane)};
}

template <class T> __device__ T warpSum(T value) {
    MD_UNROLL
    for (int stride = warpLanes / 2; stride > 0; stride /= 2) value += __shfl_xor_sync(allLanes, value, stride);
    return value;
}

/// Calls `visit(lane)`, in all lanes, for each lane that has raised the flag.
template <class Visit> __device__ void forEachFlaggedLane(bool flag, Visit visit) {
    for (unsigned lanes = __ballot_sync(allLanes, flag); lanes != 0; lanes &= lanes - 1) visit(__ffs(lanes) - 1);
}

/// Adds the warp's sum to the global sums.
template <class Real> __device__ void post(const GlobalSums& sums, int column, Real value) {
    value = warpSum(value);
    if (laneIndex() == 0 && value != 0) sums.add(threadIndex() / warpLanes, column, value);
}

template <class Real, std::size_t N>
__device__ void post(const GlobalSums& sums, int column, const std::array<Real, N>& values) {
    MD_UNROLL
    for (int k = 0; k < static_cast<int>(N); ++k) post(sums, column + k, values[k]);
}

} // namespace mdmini::kernels
