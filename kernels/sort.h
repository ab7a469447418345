// The radix sort, by which atoms are put into clusters and into the bricks of the PME mesh.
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

} // namespace mdmini::kernels
