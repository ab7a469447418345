// The kernel for all bonded terms and restraints.
#pragma once

#include "device/global_sums.h"
#include "forces/bonded/bonded_terms.h"
#include "kernels/queue.h"

namespace mdmini::kernels {

/// Null `sums` select the variant without energies and virial.
void addBondedForces(Queue queue, const BondedTerms& terms, const GlobalSums* sums);

} // namespace mdmini::kernels
