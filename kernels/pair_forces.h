// The kernel for the short-range Coulomb and Lennard-Jones forces.
#pragma once

#include "device/global_sums.h"
#include "forces/pairs/pair_terms.h"
#include "kernels/queue.h"

namespace mdmini::kernels {

/// `clusters` may run past the last, on to the first. Null `sums` select the variant without energies and virial.
void addPairForces(Queue queue, const PairInput& input, Span clusters, const GlobalSums* sums);

} // namespace mdmini::kernels
