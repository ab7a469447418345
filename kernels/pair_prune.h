// The kernel that makes the inner pair lists from the outer ones.
#pragma once

#include "forces/pairs/pair_list.h"
#include "kernels/queue.h"

namespace mdmini::kernels {

/// `followsSearch` says that these clusters have no inner lists yet.
void prune(Queue queue, const Particles& particles, const PairLists& lists, Span clusters, bool followsSearch);

} // namespace mdmini::kernels
