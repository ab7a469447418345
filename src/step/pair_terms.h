#pragma once

#include "physics/pair.h"
#include "step/pair_list.h"

namespace mdmini {

/// What a pair kernel reads.
struct PairInput {
    Particles particles;
    PairLists lists;
    PairLaw law;
    const LjPair* ljTable;
    int typeCount;
    const float* meshCoefficient; // per type
};

struct PairResult {
    float forceOverR, ljEnergy, coulombEnergy;
};

/// Atom `i` of a cluster and an entry of the given section. All zero beyond the cut-off.
template <int Degree, LjKernel Kernel, Section From>
MD_HD PairResult interact(const PairLaw& law, float r2, float qq, LjPair c, float meshC6, PairMask mask, int i) {
    constexpr bool masked = From == Section::Masked;
    const Separation r(r2, !masked || mask.included(i));
    const PairTerm coulomb = coulombPair<Degree>(law, r, qq);
    PairResult result{coulomb.forceOverR, 0, coulomb.energy};
    if constexpr (From != Section::ChargeOnly) {
        const PairTerm lj = ljPair<Kernel>(law, r, c, meshC6);
        result.forceOverR += lj.forceOverR;
        result.ljEnergy = lj.energy;
    }
    const bool counts = (r2 < law.cutoff2) & (!masked || mask.computed(i)); // NOLINT: a branch would stop vectorisation
    return {counts ? result.forceOverR : 0, counts ? result.ljEnergy : 0, counts ? result.coulombEnergy : 0};
}

} // namespace mdmini
