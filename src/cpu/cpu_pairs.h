// The CPU's loops over inner lists. cpu_pairs.cpp is compiled once for each SimdLevel.
#pragma once

#include "cpu/simd.h"
#include "step/pair_terms.h"

namespace mdmini {

/// How one atom type acts on the atoms of a cluster.
struct alignas(32) LjColumn {
    std::array<float, clusterSize> dispersion, repulsion, meshC6;
};

/// One thread's part of the pair forces.
struct PairTask {
    Span clusters;
    const std::uint64_t* typesNear; // per cluster: a bit for each type, modulo 64, that its list has Lennard-Jones with
    LjColumn* columns;              // scratch, one for each type
    Float4* forces;                 // that no other thread adds to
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

PairKernels choosePairKernels();

} // namespace mdmini
