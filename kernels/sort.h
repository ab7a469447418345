// The radix sort, by which atoms are put into clusters and into the bricks of the PME mesh, and the prefix sum.
#pragma once

#include "kernels/queue.h"

namespace mdmini::kernels {

struct SortJob {
    const unsigned* keys;
    const int* values;
    unsigned* sortedKeys;
    int* sortedValues;
    int count, keyBits;
};

/// Queues a stable sort. With no `scratch`, it only sets `scratchBytes`.
cudaError_t sortPairs(Queue queue, const SortJob& job, void* scratch, std::size_t& scratchBytes);
/// Queues an exclusive prefix sum, in the same way.
cudaError_t sumBefore(Queue queue, const int* values, int* sums, int count, void* scratch, std::size_t& scratchBytes);

} // namespace mdmini::kernels
