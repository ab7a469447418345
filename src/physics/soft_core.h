// The potentials of perturbed pairs. A pair has U = (1 - lambda) U_A + lambda U_B, where each state's U is that of
// physics/pair.h, softened at short range the more, the smaller the state's weight w is.
//
// Beutler et al., Chem. Phys. Lett. 222, 529 (1994), take the potential at r_s, with
//     r_s^6 = r^6 + alpha sigma^6 (1 - w)^p.
// Gapsys, Seeliger and de Groot, J. Chem. Theory Comput. 8, 2373 (2012), continue it as a parabola below
//     r0 = scale (26/7 sigma^6 (1 - w))^(1/6)     for Lennard-Jones, and
//     r0 = scale (1 + |qi qj|) (1 - w)^(1/6)      for Coulomb.
#pragma once

#include "base/constants.h"
#include "physics/lambda.h"
#include "physics/pair.h"

namespace mdmini {

/// A strength of 0 leaves that potential hard.
struct SoftCore {
    bool isGapsys;
    float ljStrength, coulombStrength; // Beutler's alpha, or Gapsys's scale
    int power;                         // Beutler's p, which is 1 or 2
    float defaultSigma6, leastSigma6;  // nm^6; The first is for a state that lacks c6 or c12.
    float longestCoulombRadius;        // Gapsys's r0, in nm
};

/// These are a pair's parameters in one state. qq includes every prefactor.
struct PairState {
    LjPair lj;
    float qq, pmeC6;
};

/// A SoftTerm is a PairTerm with the derivative of its energy with respect to a weight, or to lambda.
struct SoftTerm {
    float forceOverR, energy, slope;
};

struct SoftPair {
    SoftTerm lj, coulomb;
};

/// A PerturbedLaw evaluates perturbed pairs. That of listed pairs has no cut-off, no shift and no smooth part.
struct PerturbedLaw {
    PairSettings plain;
    SoftCore core;
    float ewaldBeta;

    /// `lambdas` are those of Coulomb and of Lennard-Jones.
    MD_HD SoftPair included(float r2, const Ends<PairState>& states, std::array<float, 2> lambdas) const {
        // A pair that repels in both states never comes close, and stays hard.
        const bool isSoft = states[0].lj.repulsion == 0 || states[1].lj.repulsion == 0;
        return mixStates(lambdas, [&](int state, float coulombAbsence, float ljAbsence) {
            const PairState& own = states[state];
            const bool hasSigma = own.lj.dispersion > 0 && own.lj.repulsion > 0;
            const float sigma6 =
                hasSigma ? std::max(own.lj.repulsion / (2 * own.lj.dispersion), core.leastSigma6) : core.defaultSigma6;
            return SoftPair{ljOfState(r2, own, {isSoft ? core.ljStrength : 0, sigma6, ljAbsence}),
                            coulombOfState(r2, own.qq, {isSoft ? core.coulombStrength : 0, sigma6, coulombAbsence})};
        });
    }

    /// An excluded pair has only what takes back the mesh's part, or the reaction field, at any distance.
    MD_HD SoftPair excluded(float r2, const Ends<PairState>& states, std::array<float, 2> lambdas) const {
        const PairTerm<float> coulomb = smoothPart(r2), lj = meshDispersion(r2, false);
        return mixStates(lambdas, [&](int state, float /*coulombAbsence*/, float /*ljAbsence*/) {
            const PairState& own = states[state];
            return SoftPair{{own.pmeC6 * lj.forceOverR, own.pmeC6 * lj.energy, 0},
                            {own.qq * coulomb.forceOverR, own.qq * coulomb.energy, 0}};
        });
    }

private:
    struct Softness {
        float strength, sigma6;
        float absence; // This is 1 - w, so it is 0 where the state has its full weight.
    };

    /// `ofState(state, coulombAbsence, ljAbsence)` returns that state's terms, with their slopes in its weight.
    template <class OfState> MD_HD static SoftPair mixStates(std::array<float, 2> lambdas, OfState ofState) {
        SoftPair sum{};
        for (int state = 0; state < 2; ++state) {
            const auto absenceAt = [&](float lambda) { return state == 0 ? lambda : 1 - lambda; };
            const auto add = [&](SoftTerm& to, SoftTerm term, float lambda) {
                const float weight = absenceAt(1 - lambda), slope = term.energy + weight * term.slope;
                to = {to.forceOverR + weight * term.forceOverR, to.energy + weight * term.energy,
                      to.slope + (state == 0 ? -slope : slope)};
            };
            const SoftPair own = ofState(state, absenceAt(lambdas[0]), absenceAt(lambdas[1]));
            add(sum.coulomb, own.coulomb, lambdas[0]);
            add(sum.lj, own.lj, lambdas[1]);
        }
        return sum;
    }

    /// Returns S(r) of `coulombPair` for qq = 1, also beyond the cut-off.
    MD_HD PairTerm<float> smoothPart(float r2) const {
        const Separation<float> r(r2, false);
        if (plain.coulombKernel == CoulombKernel::ReactionField)
            return coulombPair<CoulombKernel::ReactionField>(plain, r, 1.F);
        if (plain.coulombKernel == CoulombKernel::Polynomial)
            return r2 < plain.coulombCutoff2 ? coulombPair<CoulombKernel::Polynomial>(plain, r, 1.F)
                                             : coulombBeyondSplit(r);
        if (r2 < plain.cutoff2)
            return plain.coulombKernel == CoulombKernel::Gaussian
                       ? coulombPair<CoulombKernel::Gaussian>(plain, r, 1.F)
                       : coulombPair<CoulombKernel::TightGaussian>(plain, r, 1.F);
        const float distance = std::sqrt(r2), energy = -std::erf(ewaldBeta * distance) / distance;
        return {(2 * ewaldBeta * inverseSqrt(piF) * std::exp(-square(ewaldBeta) * r2) + energy) / r2, energy};
    }

    MD_HD PairTerm<float> meshDispersion(float r2, bool isIncluded) const {
        if (plain.ljModifier != LjModifier::Ewald) return {};
        return correctLjPme(plain, Separation<float>(r2, isIncluded), 1.F, {});
    }

    /// Takes `potential(r_s^2)` at Beutler's distance. With Gapsys's function, that is the true one.
    template <class Potential> MD_HD SoftTerm atSoftDistance(float r2, Softness soft, Potential potential) const {
        const float scale = core.isGapsys ? 0 : soft.strength * soft.sigma6;
        const float added = scale * (core.power == 2 ? square(soft.absence) : soft.absence);
        const float soft2 = added > 0 ? std::cbrt(cube(r2) + added) : r2;
        const PairTerm<float> term = potential(soft2);
        const float addedSlope = scale * (core.power == 2 ? 2 * soft.absence : 1);
        // Overlapping atoms can overflow the force of a hard state, which counts only if that state has weight.
        const float force = std::clamp(term.forceOverR, -1e30F, 1e30F);
        return {force * square(r2 / soft2), term.energy,
                std::clamp(force * (addedSlope / (6 * square(soft2))), -1e30F, 1e30F)};
    }

    /// Returns Gapsys's parabola, for a potential with these derivatives at r0, from the zeroth to the third.
    MD_HD static SoftTerm parabola(float r2, float r0, float absence, const std::array<float, 4>& derivatives) {
        const float r = std::sqrt(r2), d = r - r0;
        return {-(derivatives[1] + derivatives[2] * d) / r,
                derivatives[0] + d * (derivatives[1] + 0.5F * derivatives[2] * d),
                -derivatives[3] * d * d * r0 / (12 * absence)};
    }

    MD_HD SoftTerm coulombOfState(float r2, float qq, Softness soft) const {
        const bool isField = plain.coulombKernel == CoulombKernel::ReactionField;
        if (qq == 0 || r2 >= plain.cutoff2) return {};
        SoftTerm term{};
        const float wanted =
            core.isGapsys ? soft.strength * (1 + std::abs(qq) / plain.coulombScale) * sixthRoot(soft.absence) : 0;
        const float r0 = std::min(wanted, core.longestCoulombRadius);
        const bool isParabola = r2 < square(r0);
        if (isParabola) {
            const float third = wanted > r0 ? 0 : -6 * qq / square(r0 * r0); // At its limit, r0 stands still.
            term = parabola(r2, r0, soft.absence, {qq / r0, -qq / square(r0), 2 * qq / cube(r0), third});
        } else {
            term = atSoftDistance(r2, soft, [&](float soft2) {
                const Separation<float> r(soft2, true);
                if (!isField) return PairTerm<float>{qq * cube(r.inverse), qq * r.inverse};
                return coulombPair<CoulombKernel::ReactionField>(plain, r, keepIf(soft2 < plain.cutoff2, qq));
            });
            if (isField) return term;
        }
        const PairTerm<float> smooth = smoothPart(r2);
        return {term.forceOverR + qq * smooth.forceOverR, term.energy + qq * (smooth.energy - plain.coulombShift),
                term.slope};
    }

    MD_HD SoftTerm ljParabola(float r2, float r0, float absence, const LjPair& c) const {
        const float six = c.dispersion / cube(r0 * r0), twelve = c.repulsion / square(cube(r0 * r0));
        const float shift = c.repulsion * plain.power12.shift / 12 - c.dispersion * plain.power6.shift / 6;
        const SoftTerm term = parabola(r2, r0, absence,
                                       {twelve / 12 - six / 6 - shift, (six - twelve) / r0,
                                        (13 * twelve - 7 * six) / square(r0), (56 * six - 182 * twelve) / cube(r0)});
        if (plain.ljModifier != LjModifier::PotentialSwitch) return term;
        const Separation<float> r(r2, true);
        const PairTerm<float> switched = switchPotential(plain, r, {term.forceOverR, term.energy});
        return {switched.forceOverR, switched.energy, switchPotential(plain, r, {0, term.slope}).energy};
    }

    MD_HD SoftTerm ljOfState(float r2, const PairState& own, Softness soft) const {
        if (r2 >= plain.ljCutoff2) return {};
        SoftTerm term{};
        if (own.lj.dispersion != 0 || own.lj.repulsion != 0) {
            const float r0 = core.isGapsys ? soft.strength * sixthRoot(26.F / 7 * soft.sigma6 * soft.absence) : 0;
            term =
                r2 < square(r0) ? ljParabola(r2, r0, soft.absence, own.lj) : atSoftDistance(r2, soft, [&](float soft2) {
                    constexpr float least2 = 1e-5F; // This keeps foreign energies finite.
                    const Separation<float> r(std::max(soft2, least2), true);
                    return plain.ljModifier == LjModifier::Ewald
                               ? shiftedLj(plain, r, own.lj)
                               : ljPair<LjKernel::General>(plain, r, ljCoefficients(plain, own.lj));
                });
        }
        const PairTerm<float> mesh = meshDispersion(r2, true);
        return {term.forceOverR + own.pmeC6 * mesh.forceOverR, term.energy + own.pmeC6 * mesh.energy, term.slope};
    }

    MD_HD static float sixthRoot(float value) { return std::sqrt(std::cbrt(positivePart(value))); }
};

} // namespace mdmini
