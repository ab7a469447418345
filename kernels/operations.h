// The kernels that run operations (device/device.h). A .cu file instantiates each; see operations.cuh.
#pragma once

#include "device/device.h"

namespace mdmini::kernels {

struct Queue;

// Each call queues a kernel and returns. The first two give every item a thread, and the third gives it a block.
template <class Op> void forEach(const Queue& queue, Items items, const Op& op);
template <class Op> void sum(const Queue& queue, Items items, const Op& op, const GlobalSums& sums, int column);
template <class Op> void forEachTeam(const Queue& queue, Teams teams, const Op& op, const GlobalSums& sums, int column);

} // namespace mdmini::kernels
