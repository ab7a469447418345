// This file has the short-range potentials of two atoms: Coulomb (reaction field, or the real-space part of PME) and
// Lennard-Jones. physics/pme.h has the mesh part of PME, and model/nonbonded.cpp works out the constants.
//
// `Real` is float, or on the CPU a SIMD pack of them (device/cpu/pack.h). So a choice is a `select`, never a branch.
#pragma once

#include "base/vec.h"

namespace mdmini {

/// Every form of the Coulomb term adds to 1/r a potential that is smooth in r^2, and so needs no exp or erfc. Kernels
/// are compiled for each. For Ewald's Gaussian split it is a rational function, of a higher degree for a tight
/// ewald-rtol.
enum class CoulombKernel { ReactionField, Gaussian, TightGaussian, Polynomial };

constexpr int ewaldDegree = 4, tightEwaldDegree = 6, ewaldEnergyDegree = 5;
/// The smooth potential of the polynomial split has this degree in r^2.
constexpr int splitDegree = 6;

/// Returns the sum of coefficients[n] x^n.
template <std::size_t N, class Real> MD_HD Real polynomialAt(const std::array<float, N>& coefficients, Real x) {
    Real sum = coefficients[N - 1];
    MD_UNROLL
    for (int n = static_cast<int>(N) - 2; n >= 0; --n) sum = sum * x + coefficients[n];
    return sum;
}

/// A Rational is the function constant + P(x) / Q(x), where Q leads with x^degree and P is one degree lower.
/// The coefficients ascend, and Q's leading 1 is not stored.
struct Rational {
    float constant;
    std::array<float, tightEwaldDegree> numerator, denominator;

    /// Returns `first` plus the function's value.
    template <int Degree, class Real> MD_HD Real addTo(Real first, Real x) const {
        Real p = numerator[Degree - 1], q = x + denominator[Degree - 1];
        MD_UNROLL
        for (int k = Degree - 2; k >= 0; --k) {
            p = p * x + numerator[k];
            q = q * x + denominator[k];
        }
        return (first + constant) + p * quickInverse(q);
    }
};

enum class LjModifier { Shift, ForceSwitch, PotentialSwitch, Ewald };

/// The two common Lennard-Jones forms have kernels of their own. `General` covers every modifier
/// and any two cut-offs, at the price of a few branches. `Plain` also allows the polynomial split a shorter one.
/// `ForceSwitch` is for a switch at most 1 nm wide.
enum class LjKernel { Plain, ForceSwitch, General };

/// LjFactors holds what the force needs: 6 c6 in kJ/mol nm^6 and 12 c12 in kJ/mol nm^12.
template <class Real> struct alignas(2 * sizeof(Real)) LjFactors { Real dispersion, repulsion; };
using LjPair = LjFactors<float>;

/// A force switch adds s^2 (a + b r) to a force, where s = max(r - switchRadius, 0).
template <class Real> struct alignas(2 * sizeof(Real)) SwitchFactors { Real a, b; };

/// An LjPower modifies the potential r^-p / p. Only a force switch has factors; they take the force and its slope to
/// zero at the cut-off. `shift` is taken off r^-p.
struct LjPower {
    float a, b, shift;
};

/// PairSettings holds the constants that all pairs have in common. S(r) is the smooth potential of `coulombPair`.
struct PairSettings {
    CoulombKernel coulombKernel;
    LjKernel ljKernel;

    float cutoff2;         // nm^2; the longer of the two cut-offs
    float coulombScale;    // 1 / (4 pi eps0 eps_r), in kJ/mol nm / e^2
    float coulombShift;    // taken off 1/r of pairs that are not excluded
    Rational smoothForce;  // -S'(r) / r, as a function of r^2
    Rational smoothEnergy; // S(r), as a function of r^2; for reaction field only its constant -c
    // These take the place of the last three for the polynomial split, whose cut-off may be the shorter one.
    float coulombCutoff2;
    std::array<float, splitDegree> polynomialForce;
    std::array<float, splitDegree + 1> polynomialEnergy;

    LjModifier ljModifier;
    float ljCutoff2;
    float switchRadius, inverseSwitchWidth;
    LjPower power6, power12;
    float ljEwaldGamma2, ljEwaldShift;
};

/// LjCoefficients holds all that the Lennard-Jones term needs to know of a pair's two types.
template <class Real> struct LjCoefficients {
    LjFactors<Real> factors;
    SwitchFactors<Real> ofSwitch;
    Real pmeC6; // the product of the two atoms' coefficients on the mesh of LJ-PME, if there is one
};

template <class Real>
MD_HD LjCoefficients<Real> ljCoefficients(const PairSettings& law, const LjFactors<Real>& c, Real pmeC6 = 0) {
    return {c,
            {c.repulsion * law.power12.a - c.dispersion * law.power6.a,
             c.repulsion * law.power12.b - c.dispersion * law.power6.b},
            pmeC6};
}

template <class Real> struct PairTerm {
    Real forceOverR; // the force on i is forceOverR * (xi - xj)
    Real energy;     // kJ/mol
};

/// A Mask is a bool, or one for each lane.
template <class Real> using Mask = decltype(Real{} < Real{});

/// A Separation holds powers of the distance. For an excluded pair the inverse ones are zero.
template <class Real> struct Separation {
    Real r2, inverse, inverse2;
    Mask<Real> included;

    MD_HD Separation(Real squared, Real overR, Mask<Real> isIncluded)
        : r2(squared), inverse(keepIf(isIncluded, overR)), inverse2(inverse * inverse), included(isIncluded) {}
    MD_HD Separation(Real squared, Mask<Real> isIncluded) : Separation(squared, inverseSqrt(squared), isIncluded) {}
};

/// V = qq (1/r - coulombShift + S(r)), where qq = coulombScale qi qj is in kJ/mol nm.
/// An excluded pair has only V = qq S(r). The caller applies the cut-off rc.
///
/// PME has S = -erf(beta r) / r, so that V = qq (erfc(beta r) / r - coulombShift); the shift is erfc(beta rc) / rc, or
/// 0 without a modifier. Reaction field has S = k r^2 - c with c = 1/rc + k rc^2, and no coulombShift. A plain cut-off
/// is the case k = 0, and without a modifier it has c = 0.
///
/// The polynomial split has S = -p(r / rc) / rc (model/ewald_plan.h), with which V and the force vanish at rc.
template <CoulombKernel Kernel, class Real>
MD_HD PairTerm<Real> coulombPair(const PairSettings& law, const Separation<Real>& r, Real qq) {
    const Real bare = keepIf(r.included, r.inverse - law.coulombShift), bareForce = r.inverse2 * r.inverse;
    if constexpr (Kernel == CoulombKernel::Polynomial) {
        return {qq * (bareForce + polynomialAt(law.polynomialForce, r.r2)),
                qq * (r.inverse + polynomialAt(law.polynomialEnergy, r.r2))};
    } else if constexpr (Kernel == CoulombKernel::ReactionField) {
        return {qq * (bareForce + law.smoothForce.constant),
                qq * (bare + law.smoothEnergy.constant - law.smoothForce.constant * r.r2 / 2)};
    } else {
        constexpr int degree = Kernel == CoulombKernel::Gaussian ? ewaldDegree : tightEwaldDegree;
        return {qq * law.smoothForce.addTo<degree>(bareForce, r.r2),
                qq * law.smoothEnergy.addTo<ewaldEnergyDegree>(bare, r.r2)};
    }
}

/// Beyond the cut-off of the polynomial split, the mesh has the whole of 1/r. So an excluded pair there has
/// V = -qq / r, and any other has nothing. This returns the term for qq = 1.
template <class Real> MD_HD PairTerm<Real> coulombBeyondSplit(const Separation<Real>& r) {
    const Real lack = r.inverse - inverseSqrt(r.r2);
    return {cube(lack), lack};
}

/// V = c12 (r^-12 - power12.shift) - c6 (r^-6 - power6.shift), and 0 for an excluded pair.
template <class Real>
MD_HD PairTerm<Real> shiftedLj(const PairSettings& law, const Separation<Real>& r, const LjFactors<Real>& c) {
    const Real r6 = cube(r.inverse2);
    // The factor comes before the second power, so that a pair without one has no energy even where r^-12 overflows.
    const Real energy = (c.repulsion * r6 * r6 - c.repulsion * law.power12.shift) * (1.F / 12) -
                        c.dispersion * (r6 - law.power6.shift) * (1.F / 6);
    return {(c.repulsion * r6 - c.dispersion) * r6 * r.inverse2, keepIf(r.included, energy)};
}

/// Returns max(a b - c, 0), which must be at most 1. A GPU then needs just one instruction.
template <class Real> MD_HD Real fractionBeyond(Real a, Real b, float c) {
#ifdef __CUDA_ARCH__
    float fraction = 0;
    asm("fma.rn.ftz.sat.f32 %0, %1, %2, %3;" : "=f"(fraction) : "f"(a), "f"(b), "f"(-c));
    return fraction;
#else
    return positivePart(a * b - c);
#endif
}

/// Adds the force switch to `lj`: V gains -s^3 ((a + b switchRadius) / 3 + b s / 4).
template <LjKernel Kernel, class Real>
MD_HD PairTerm<Real> switchForce(const PairSettings& law, const Separation<Real>& r, const SwitchFactors<Real>& c,
                                 PairTerm<Real> lj) {
    const Real s = Kernel == LjKernel::ForceSwitch ? fractionBeyond(r.r2, r.inverse, law.switchRadius)
                                                   : positivePart(r.r2 * r.inverse - law.switchRadius);
    return {lj.forceOverR + s * s * (c.a * r.inverse + c.b),
            lj.energy - cube(s) * ((c.a + c.b * law.switchRadius) * (1.F / 3) + c.b * s * 0.25F)};
}

/// Applies the potential switch to `lj`: V is multiplied by 1 - 10 t^3 + 15 t^4 - 6 t^5, where t rises linearly from 0
/// at the switch radius to 1 at the cut-off.
template <class Real>
MD_HD PairTerm<Real> switchPotential(const PairSettings& law, const Separation<Real>& r, PairTerm<Real> lj) {
    const Real t = positivePart(r.r2 * r.inverse - law.switchRadius) * law.inverseSwitchWidth;
    const Real factor = 1 + cube(t) * (-10 + t * (15 - 6 * t));
    const Real slope = -30 * square(t * (1 - t)) * law.inverseSwitchWidth;
    return {lj.forceOverR * factor - lj.energy * slope * r.inverse, lj.energy * factor};
}

/// Takes back what the mesh of LJ-PME gives a close pair: V gains pmeC6 (w(r) - ljEwaldShift), where
/// w(r) = (1 - g(gamma r)) / r^6 and g(y) = exp(-y^2) (1 + y^2 + y^4 / 2). An excluded pair has no shift.
/// The split is that of Essmann et al., J. Chem. Phys. 103, 8577 (1995).
template <class Real>
MD_HD PairTerm<Real> correctLjPme(const PairSettings& law, const Separation<Real>& r, Real pmeC6, PairTerm<Real> lj) {
    const Real z = law.ljEwaldGamma2 * r.r2, gaussian = exponential(0 - z);
    // `tail` is (exp z - 1 - z - z^2/2 - z^3/6) / z^4. The series avoids the cancellation at small z.
    Real series = 1;
    MD_UNROLL
    for (int n = 13; n > 4; --n) series = 1 + series * z * (1.F / static_cast<float>(n));
    const Real tail = select(z < 2, series / 24, (1 / gaussian - 1 - z * (1 + z * (0.5F + z / 6))) / square(z * z));
    const Real scale = pmeC6 * cube(law.ljEwaldGamma2) * gaussian;
    return {lj.forceOverR + 6 * scale * law.ljEwaldGamma2 * tail,
            lj.energy + scale * (1.F / 6 + z * tail) - keepIf(r.included, pmeC6 * law.ljEwaldShift)};
}

/// Returns the Lennard-Jones term with its modifier. Only the General kernel applies a cut-off of its own.
template <LjKernel Kernel, class Real>
MD_HD PairTerm<Real> ljPair(const PairSettings& law, const Separation<Real>& r, const LjCoefficients<Real>& c) {
    PairTerm<Real> lj = shiftedLj(law, r, c.factors);
    if constexpr (Kernel == LjKernel::ForceSwitch) lj = switchForce<Kernel>(law, r, c.ofSwitch, lj);
    if constexpr (Kernel == LjKernel::General) {
        if (law.ljModifier == LjModifier::ForceSwitch) lj = switchForce<Kernel>(law, r, c.ofSwitch, lj);
        if (law.ljModifier == LjModifier::PotentialSwitch) lj = switchPotential(law, r, lj);
        if (law.ljModifier == LjModifier::Ewald) lj = correctLjPme(law, r, c.pmeC6, lj);
        lj = {keepIf(r.r2 < law.ljCutoff2, lj.forceOverR), keepIf(r.r2 < law.ljCutoff2, lj.energy)};
    }
    return lj;
}

/// Calls `function.operator()<CoulombKernel, LjKernel>()` with the variant that `law` needs.
template <class Function> void withPairVariant(const PairSettings& law, Function function) {
    const auto withLj = [&]<CoulombKernel Coulomb>() {
        if (law.ljKernel == LjKernel::Plain) return function.template operator()<Coulomb, LjKernel::Plain>();
        // A tight split with a force switch is too rare for a kernel of its own.
        if constexpr (Coulomb != CoulombKernel::TightGaussian)
            if (law.ljKernel == LjKernel::ForceSwitch)
                return function.template operator()<Coulomb, LjKernel::ForceSwitch>();
        return function.template operator()<Coulomb, LjKernel::General>();
    };
    switch (law.coulombKernel) {
    case CoulombKernel::ReactionField: return withLj.template operator()<CoulombKernel::ReactionField>();
    case CoulombKernel::Gaussian: return withLj.template operator()<CoulombKernel::Gaussian>();
    case CoulombKernel::TightGaussian: return withLj.template operator()<CoulombKernel::TightGaussian>();
    case CoulombKernel::Polynomial: return withLj.template operator()<CoulombKernel::Polynomial>();
    }
}

} // namespace mdmini
