// Evaluates one listed pair, for the pair kernels of both the CPU and the GPU.
#pragma once

#include "forces/pairs/pair_list.h"
#include "physics/pair.h"

namespace mdmini {

/// The arrays and settings that a pair kernel reads.
struct PairInput {
    Particles particles;
    PairLists lists;
    PairSettings law;
    const LjPair* ljTable;
    int typeCount;
    const float* ljPmeCoefficient; // per type
};

template <class Real> struct PairResult { Real forceOverR, ljEnergy, coulombEnergy; };

/// Returns the force and energies between atom `i` of a cluster and an entry of section `From`. They are zero beyond
/// the cut-off. With SIMD packs and their masks, it handles one such pair in each lane.
template <int Degree, LjKernel Kernel, Section From, class Real, class Exclusions>
MD_HD PairResult<Real> interact(const PairSettings& law, Real r2, Real qq, const LjFactors<Real>& c, Real pmeC6,
                                Exclusions mask, int i) {
    constexpr bool masked = From == Section::Masked;
    const Separation<Real> r(r2, masked ? mask.included(i) : Mask<Real>(true));
    const PairTerm<Real> coulomb = coulombPair<Degree>(law, r, qq);
    PairResult<Real> result{coulomb.forceOverR, 0, coulomb.energy};
    if constexpr (From != Section::ChargeOnly) {
        const PairTerm<Real> lj = ljPair<Kernel>(law, r, c, pmeC6);
        result.forceOverR = result.forceOverR + lj.forceOverR;
        result.ljEnergy = lj.energy;
    }
    const Mask<Real> counts = (r2 < law.cutoff2) && (masked ? mask.computed(i) : Mask<Real>(true));
    return {keepIf(counts, result.forceOverR), keepIf(counts, result.ljEnergy), keepIf(counts, result.coulombEnergy)};
}

} // namespace mdmini
