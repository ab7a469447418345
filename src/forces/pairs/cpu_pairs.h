// This file declares the CPU's loops over pair lists. cpu_pairs.cpp is compiled once for each SimdLevel.
#pragma once

#include "device/cpu/simd.h"
#include "forces/pairs/pair_terms.h"

namespace mdmini {

/// A PairTask is one thread's part of the pair forces.
struct PairTask {
    Span clusters;
    Float4* forces; // that no other thread adds to
};

/// These are the virial, then the Lennard-Jones and Coulomb energies, in the order of the global sums.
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
