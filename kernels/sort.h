// The prefix sum, which sorting into bins and selecting items need.
#pragma once

#include "kernels/queue.h"

namespace mdmini::kernels {

/// Queues an exclusive prefix sum. With no `scratch`, it only sets `scratchBytes`.
cudaError_t sumBefore(Queue queue, const int* values, int* sums, int count, void* scratch, std::size_t& scratchBytes);

} // namespace mdmini::kernels
