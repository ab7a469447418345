// The short-range interaction of two atoms: Coulomb and Lennard-Jones.
#pragma once

#include "physics/vec.h"

namespace mdmini {

/// Reaction field and Ewald both add to 1/r a potential that is smooth in r^2, so one rational function
/// serves both, with no exp or erfc. Kernels are compiled for these degrees of its force.
constexpr int reactionFieldDegree = 0, ewaldDegree = 4, tightEwaldDegree = 6;
constexpr int ewaldEnergyDegree = 5;

/// constant + P(x) / Q(x), where Q leads with x^degree and P is one degree lower. Coefficients ascend.
struct Rational {
    float constant;
    std::array<float, tightEwaldDegree> numerator, denominator;

    /// `first` plus the function's value.
    template <int Degree> MD_HD float addTo(float first, float x) const {
        if constexpr (Degree == 0) {
            return first + constant;
        } else {
            float p = numerator[Degree - 1], q = x + denominator[Degree - 1];
            MD_UNROLL
            for (int k = Degree - 2; k >= 0; --k) {
                p = p * x + numerator[k];
                q = q * x + denominator[k];
            }
            return (first + constant) + p * quickInverse(q);
        }
    }
};

enum class LjModifier { Shift, ForceSwitch, PotentialSwitch, Ewald };

/// The two common Lennard-Jones forms have kernels of their own. `General` covers every modifier
/// and a Lennard-Jones cut-off shorter than Coulomb's, at the price of a few branches.
enum class LjKernel { Plain, ForceSwitch, General };

/// 6 c6 and 12 c12: the factors that the force needs.
struct alignas(8) LjPair {
    float dispersion, repulsion;
};

/// r^-p becomes r^-p - p (a s^3 / 3 + b s^4 / 4) - shift, where s is the distance beyond the switch radius.
struct LjPower {
    float a, b, shift;
};

struct PairLaw {
    int degree;
    LjKernel ljKernel;

    float cutoff2;        // nm^2; the longer of the two cut-offs
    float coulombScale;   // 1 / (4 pi eps0 eps_r)
    float coulombShift;   // taken off 1/r of pairs that are not excluded
    Rational smoothForce; // over r
    Rational smoothEnergy;

    LjModifier ljModifier;
    float ljCutoff2;
    float switchRadius, inverseSwitchWidth;
    LjPower power6, power12;
    float ljEwaldGamma2, ljEwaldShift;
};

struct PairTerm {
    float forceOverR; // the force on i is forceOverR * (xi - xj)
    float energy;
};

/// Powers of the distance. For an excluded pair the inverse ones are zero.
struct Separation {
    float r2, inverse, inverse2;
    bool included;

    MD_HD Separation(float squared, bool isIncluded)
        : r2(squared), inverse(isIncluded ? inverseSqrt(squared) : 0), inverse2(inverse * inverse),
          included(isIncluded) {}
};

/// qq includes `coulombScale`. An excluded pair keeps the smooth part. The caller applies the cut-off.
template <int Degree> MD_HD PairTerm coulombPair(const PairLaw& law, const Separation& r, float qq) {
    const float bare = r.included ? r.inverse - law.coulombShift : 0;
    const float energy = Degree == reactionFieldDegree
                             ? bare + law.smoothEnergy.constant - law.smoothForce.constant * r.r2 / 2
                             : law.smoothEnergy.addTo<ewaldEnergyDegree>(bare, r.r2);
    return {qq * law.smoothForce.addTo<Degree>(r.inverse2 * r.inverse, r.r2), qq * energy};
}

MD_HD PairTerm shiftedLj(const PairLaw& law, const Separation& r, LjPair c) {
    const float r6 = cube(r.inverse2);
    const float energy =
        c.repulsion * (r6 * r6 - law.power12.shift) * (1.F / 12) - c.dispersion * (r6 - law.power6.shift) * (1.F / 6);
    return {(c.repulsion * r6 - c.dispersion) * r6 * r.inverse2, r.included ? energy : 0};
}

MD_HD PairTerm switchForce(const PairLaw& law, const Separation& r, LjPair c, PairTerm lj) {
    const float s = positivePart(r.r2 * r.inverse - law.switchRadius);
    const float a = c.repulsion * law.power12.a - c.dispersion * law.power6.a;
    const float b = c.repulsion * law.power12.b - c.dispersion * law.power6.b;
    return {lj.forceOverR + (a + b * s) * (s * s * r.inverse), lj.energy - (a * (1.F / 3) + b * s * 0.25F) * cube(s)};
}

MD_HD PairTerm switchPotential(const PairLaw& law, const Separation& r, PairTerm lj) {
    const float t = positivePart(r.r2 * r.inverse - law.switchRadius) * law.inverseSwitchWidth;
    const float factor = 1 + cube(t) * (-10 + t * (15 - 6 * t));
    const float slope = -30 * square(t * (1 - t)) * law.inverseSwitchWidth;
    return {lj.forceOverR * factor - lj.energy * slope * r.inverse, lj.energy * factor};
}

/// Takes back what the dispersion mesh gives a close pair: w(r) = (1 - g(gamma r)) / r^6, times the
/// mesh's c6, where g(y) = exp(-y^2) (1 + y^2 + y^4 / 2). Essmann et al., J. Chem. Phys. 103, 8577 (1995).
MD_HD PairTerm correctDispersionMesh(const PairLaw& law, const Separation& r, float meshC6, PairTerm lj) {
    const float z = law.ljEwaldGamma2 * r.r2, gaussian = std::exp(-z);
    // `tail` is (exp z - 1 - z - z^2/2 - z^3/6) / z^4. The series avoids the cancellation at small z.
    float series = 1;
    MD_UNROLL
    for (int n = 13; n > 4; --n) series = 1 + series * z * (1.F / static_cast<float>(n));
    const float tail = z < 2 ? series / 24 : (1 / gaussian - 1 - z * (1 + z * (0.5F + z / 6))) / square(z * z);
    const float scale = meshC6 * cube(law.ljEwaldGamma2) * gaussian;
    return {lj.forceOverR + 6 * scale * law.ljEwaldGamma2 * tail,
            lj.energy + scale * (1.F / 6 + z * tail) - (r.included ? meshC6 * law.ljEwaldShift : 0)};
}

/// `meshC6` is the product of the two atoms' coefficients on the dispersion mesh, if there is one.
template <LjKernel Kernel> MD_HD PairTerm ljPair(const PairLaw& law, const Separation& r, LjPair c, float meshC6) {
    PairTerm lj = shiftedLj(law, r, c);
    if constexpr (Kernel == LjKernel::ForceSwitch) lj = switchForce(law, r, c, lj);
    if constexpr (Kernel == LjKernel::General) {
        if (law.ljModifier == LjModifier::ForceSwitch) lj = switchForce(law, r, c, lj);
        if (law.ljModifier == LjModifier::PotentialSwitch) lj = switchPotential(law, r, lj);
        if (law.ljModifier == LjModifier::Ewald) lj = correctDispersionMesh(law, r, meshC6, lj);
        if (r.r2 >= law.ljCutoff2) lj = {};
    }
    return lj;
}

/// Calls `function.operator()<Degree, LjKernel>()` with the variant that `law` needs.
template <class Function> void withPairVariant(const PairLaw& law, Function function) {
    const auto withDegree = [&]<LjKernel Kernel>() {
        if (law.degree == reactionFieldDegree) return function.template operator()<reactionFieldDegree, Kernel>();
        if (law.degree == ewaldDegree) return function.template operator()<ewaldDegree, Kernel>();
        return function.template operator()<tightEwaldDegree, Kernel>();
    };
    if (law.ljKernel == LjKernel::Plain) return withDegree.template operator()<LjKernel::Plain>();
    if (law.ljKernel == LjKernel::ForceSwitch) return withDegree.template operator()<LjKernel::ForceSwitch>();
    return withDegree.template operator()<LjKernel::General>();
}

} // namespace mdmini
