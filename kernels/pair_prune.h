// The kernel that makes the inner pair lists from the outer ones.
#pragma once

#include "forces/pairs/pair_list.h"
#include "kernels/queue.h"

namespace mdmini::kernels {

void prune(Queue queue, const Particles& particles, const PairLists& lists);

} // namespace mdmini::kernels
