// Runs the operations of step/ on the GPU. A profiler shows them as, for example, perItem<MoveGroups<LeapFrog>>.
#pragma once

#include "kernels.h"
#include "launch.cuh"
#include "warp.cuh"

namespace mdmini::kernels {

constexpr int itemThreads = 64; // small blocks spread a small system over more multiprocessors
constexpr int teamThreads = 1024;

template <class Op> __global__ __launch_bounds__(itemThreads) void perItem(int count, const __grid_constant__ Op op) {
    if (threadIndex() < count) op(threadIndex());
}

template <class Op>
__global__ __launch_bounds__(itemThreads) void sumItems(int count, const __grid_constant__ Op op, Ledger ledger,
                                                        int column) {
    decltype(op(0)) values{};
    if (threadIndex() < count) values = op(threadIndex());
    post(ledger, column, values);
}

struct BlockTeam {
    template <class Visit> __device__ static void forEach(Span span, Visit visit) {
        for (int i = span.begin + threadIdx.x; i < span.end; i += teamThreads) visit(i);
        __syncthreads();
    }
    __device__ static bool any(bool flag) { return __syncthreads_or(flag) != 0; }
    __device__ static bool isLeader() { return threadIdx.x == 0; }
};

template <class Op>
__global__ __launch_bounds__(teamThreads) void perTeam(const __grid_constant__ Op op, Ledger ledger, int column) {
    const auto values = op(blockIdx.x, BlockTeam{});
    if (column >= 0) post(ledger, column, values);
}

template <class Op> void forEach(Queue queue, int count, const Op& op) {
    launch<perItem<Op>>(queue, threadEach(count, itemThreads), count, op);
}

template <class Op> void sum(Queue queue, int count, const Op& op, const Ledger& ledger, int column) {
    launch<sumItems<Op>>(queue, threadEach(count, itemThreads), count, op, ledger, column);
}

template <class Op> void forEachTeam(Queue queue, int count, const Op& op, const Ledger& ledger, int column) {
    launch<perTeam<Op>>(queue, gridFor(count, 1, teamThreads), op, ledger, column);
}

} // namespace mdmini::kernels

// Compile an operation's kernels into the current file.
#define MD_FOR_EACH_KERNEL(Op) template void forEach(Queue, int, const Op&)
#define MD_SUM_KERNELS(Op)  \
    MD_FOR_EACH_KERNEL(Op); \
    template void sum(Queue, int, const Op&, const Ledger&, int)
#define MD_TEAM_KERNEL(Op) template void forEachTeam(Queue, int, const Op&, const Ledger&, int)
