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

    MD_HD float pmeC6Between(int type, int other) const { return ljPmeCoefficient[type] * ljPmeCoefficient[other]; }
    MD_HD LjCoefficients<float> ljBetween(int type, int other) const {
        return ljCoefficients(law, ljTable[type * typeCount + other], pmeC6Between(type, other));
    }
};

template <class Real> struct PairResult { Real forceOverR, ljEnergy, coulombEnergy; };

/// Returns the squared length of a pair's separation, plus so little that r^-6 stays finite. An atom that does not
/// interact, as a perturbed one does not here, may pass right through another. The addition fuses with a product.
template <class Real> MD_HD Real pairDistance2(const Vector<Real>& d) {
    return 1e-12F + d.x * d.x + d.y * d.y + d.z * d.z;
}

/// Returns the force and energies between atom `i` of a cluster and an entry of section `From`. They are zero beyond
/// the cut-off. With SIMD packs and their masks, it handles one such pair in each lane. `AtomHasLj` is about atom `i`.
/// The CPU finds the `inverse` of the distance beforehand.
template <CoulombKernel Coulomb, LjKernel Kernel, Section From, bool AtomHasLj = true, class Real, class Exclusions>
MD_HD PairResult<Real> interact(const PairSettings& law, Real r2, Real qq, const LjCoefficients<Real>& c,
                                Exclusions mask, int i, const Real* inverse = nullptr) {
    constexpr bool masked = From == Section::Masked, hasLj = AtomHasLj && From != Section::ChargeOnly;
    constexpr bool mayBeShort = Coulomb == CoulombKernel::Polynomial && Kernel != LjKernel::ForceSwitch;
    // Where the whole force vanishes at the cut-off, a GPU saves an instruction by holding the distance there.
    constexpr bool holds = std::is_same_v<Real, float> && Coulomb == CoulombKernel::Polynomial && !masked &&
                           (!hasLj || Kernel == LjKernel::ForceSwitch);
    const float limit2 = mayBeShort && !hasLj && !masked ? law.coulombCutoff2 : law.cutoff2;
    Real held2 = r2;
    if constexpr (holds) held2 = lesser(r2, limit2);
    const Mask<Real> included = masked ? mask.included(i) : Mask<Real>(true);
    const Separation<Real> r(held2, inverse != nullptr ? *inverse : inverseSqrt(held2), included);
    const Mask<Real> inSplit = r2 < law.coulombCutoff2;
    PairTerm<Real> coulomb = coulombPair<Coulomb>(law, r, Real{1}), lj{0, 0}; // The first is for qq = 1.
    if constexpr (mayBeShort && masked) {
        const PairTerm<Real> beyond = coulombBeyondSplit(r);
        coulomb = {select(inSplit, coulomb.forceOverR, beyond.forceOverR),
                   select(inSplit, coulomb.energy, beyond.energy)};
    }
    if constexpr (hasLj) lj = ljPair<Kernel>(law, r, c);
    const Mask<Real> counts = (r2 < limit2) && (masked ? mask.computed(i) : Mask<Real>(true));
    const Mask<Real> hasCoulomb = mayBeShort && hasLj && !masked ? inSplit : Mask<Real>(true);
    Real force = qq * coulomb.forceOverR;
    if constexpr (hasLj) force = select(hasCoulomb, force + lj.forceOverR, lj.forceOverR); // free on a GPU
    return {holds ? force : keepIf(counts, force), keepIf(counts, lj.energy),
            keepIf(counts && hasCoulomb, qq * coulomb.energy)};
}

} // namespace mdmini
