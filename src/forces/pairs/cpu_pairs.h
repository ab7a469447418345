// The CPU's loops over inner lists. cpu_pairs.cpp is compiled once for each SimdLevel.
#pragma once

#include "device/cpu/simd.h"
#include "forces/pairs/pair_terms.h"

namespace mdmini {

/// One thread's part of the pair forces.
struct PairTask {
    Span clusters;
    const std::uint8_t* typeHasLj;
    Float4* forces; // that no other thread adds to
};

/// The virial, then the Lennard-Jones and Coulomb energies, as in the ledger.
using PairSums = std::array<double, 8>;

struct PairKernels {
    void (*prune)(const Particles& particles, const PairLists& lists, Span clusters);
    PairSums (*addForces)(const PairInput& input, const PairTask& task, bool withEnergy);
};

template <SimdLevel> PairKernels pairKernels();
template <> PairKernels pairKernels<SimdLevel::Baseline>();
template <> PairKernels pairKernels<SimdLevel::Avx2>();
template <> PairKernels pairKernels<SimdLevel::Avx512>();

} // namespace mdmini
