// This file runs operations on the GPU. A profiler shows them as, for example, perItem<MoveGroups<LeapFrog>>.
#pragma once

#include "kernels/launch.cuh"
#include "kernels/operations.h"
#include "kernels/warp.cuh"

namespace mdmini::kernels {

constexpr int mostItemThreads = 256, mostTeamThreads = 1024;

/// Tells whether the calling thread has an item. One that has none waits its turn too, or a kernel without any items
/// would end before the kernel before it.
template <class Op> __device__ bool takesItem(const Items& items) {
    if constexpr (!AwaitsTurnItself<Op>) awaitTurn();
    if (threadIndex() < items.size()) return true;
    if constexpr (AwaitsTurnItself<Op>) awaitTurn();
    return false;
}

template <class Op>
__global__ __launch_bounds__(mostItemThreads) void perItem(Items items, const __grid_constant__ Op op) {
    if (takesItem<Op>(items)) op(items[threadIndex()]);
}

template <class Op>
__global__ __launch_bounds__(mostItemThreads) void sumItems(Items items, const __grid_constant__ Op op, GlobalSums sums,
                                                            int column) {
    decltype(op(0)) values{};
    if (takesItem<Op>(items)) values = op(items[threadIndex()]);
    MD_UNROLL
    for (int k = 0; k < static_cast<int>(values.size()); ++k)
        post(sums, columnOf<decltype(values)>(column, k), values[k]);
}

/// A BlockTeam is the threads of one block, working together on one item. All of them must call `forEach` and `any`.
struct BlockTeam {
    int sharedFree; // in bytes

    template <class Visit> __device__ static void forEach(Span span, Visit visit) {
        for (int i = span.begin + threadIdx.x; i < span.end; i += blockDim.x) visit(i);
        __syncthreads();
    }
    /// Returns room for `part` of the array, with the same indices: shared memory while that lasts, or else `array`.
    template <class T> __device__ T* workspace(T* array, Span part) {
        static_assert(alignof(T) == sizeof(float));
        extern __shared__ float teamMemory[];
        if (part.size() * sizeof(T) > sharedFree) return array;
        sharedFree -= part.size() * sizeof(T);
        return reinterpret_cast<T*>(teamMemory + sharedFree / sizeof(float)) - part.begin;
    }
    __device__ static bool any(bool flag) { return __syncthreads_or(flag) != 0; }
    __device__ static bool isLeader() { return threadIdx.x == 0; }
};

template <class Op>
__global__ __launch_bounds__(mostTeamThreads) void perTeam(Items items, const __grid_constant__ Op op, BlockTeam team,
                                                           GlobalSums sums, int column) {
    admitNext();
    if (static_cast<int>(blockIdx.x) >= items.size()) return;
    const auto values = op(items[blockIdx.x], team);
    if (column >= 0) post(sums, column, values);
}

/// Small blocks spread a few items over more multiprocessors, but many of them take longer to start than to run.
inline Grid itemGrid(int count) {
    constexpr int manyItems = 60000, fewThreads = 64;
    const int threads = count > manyItems ? mostItemThreads : fewThreads;
    return {.blocks = dim3(divideUp(count, threads)), .threads = threads, .startsEarly = true};
}

template <class Op> void forEach(const Queue& queue, Items items, const Op& op) {
    launch<perItem<Op>>(queue, itemGrid(items.room), items, op);
}

template <class Op> void sum(const Queue& queue, Items items, const Op& op, const GlobalSums& sums, int column) {
    launch<sumItems<Op>>(queue, itemGrid(items.room), items, op, sums, column);
}

template <class Op>
void forEachTeam(const Queue& queue, Teams teams, const Op& op, const GlobalSums& sums, int column) {
    constexpr int sharedPerThread = 80, mostShared = 48 << 10;
    const int threads = std::min(roundUp(teams.size, warpLanes), mostTeamThreads);
    const BlockTeam team{std::min(threads * sharedPerThread, mostShared)};
    launch<perTeam<Op>>(queue, {dim3(teams.items.room), threads, static_cast<std::size_t>(team.sharedFree)},
                        teams.items, op, team, sums, column);
}

} // namespace mdmini::kernels

// These compile an operation's kernels into the current file. They are used inside the namespace mdmini::kernels.
#define MD_FOR_EACH_KERNEL(Op) template void forEach(const Queue&, Items, const Op&)
#define MD_SUM_KERNELS(Op)  \
    MD_FOR_EACH_KERNEL(Op); \
    template void sum(const Queue&, Items, const Op&, const GlobalSums&, int)
#define MD_TEAM_KERNEL(Op) template void forEachTeam(const Queue&, Teams, const Op&, const GlobalSums&, int)
