// The CPU's loops over pair lists. They are compiled for AVX2 as well, and chosen when the program starts.
#pragma once

#include "step/ledger.h"
#include "step/pair_terms.h"
#include "step/search.h"

namespace mdmini {

void searchCluster(const SearchInput& input, int cluster);
void pruneCluster(const Particles& particles, const PairLists& lists, int cluster);

/// Every thread of a parallel region calls this, with a force array of its own. A null ledger means no energies.
void addPairForces(const PairInput& input, Float4* forces, const Ledger* ledger);

} // namespace mdmini
