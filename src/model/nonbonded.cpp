#include "model/nonbonded.h"

#include <numeric>

#include <fmt/format.h>

#include "model/rational_fit.h"

namespace mdmini {
namespace {

void setPolynomialSplit(PairSettings& law, const CoulombSplit& split) {
    law.coulombKernel = CoulombKernel::Polynomial;
    law.coulombCutoff2 = static_cast<float>(square(split.cutoff));
    std::copy_n(split.correctionPowers().begin(), splitDegree + 1, law.polynomialEnergy.begin());
    std::copy_n(split.correctionForcePowers().begin(), splitDegree, law.polynomialForce.begin());
    // A kernel may evaluate pairs beyond the cut-off as if they were at it, so rounding must leave no force there.
    const float atCutoff = std::accumulate(law.polynomialForce.rbegin(), law.polynomialForce.rend(), 0.F,
                                           [&](float sum, float c) { return std::fma(sum, law.coulombCutoff2, c); });
    law.polynomialForce[0] -= static_cast<float>(atCutoff + std::pow(double{law.coulombCutoff2}, -1.5));
}

void setGaussianSplit(PairSettings& law, const Parameters& p, const CoulombSplit& split) {
    // Up to this beta^2 r^2, which the usual ewald-rtol of 1e-5 reaches, the lower degree has an error of 3e-6
    // of the bare force at the cut-off. No fit is shorter: too easy a one could hide a pole beside a zero.
    constexpr double usualRange = 9.8;
    const double end = std::max(square(split.cutoff), usualRange / square(split.beta));
    const bool isTight = square(split.beta * split.cutoff) > usualRange;
    law.coulombKernel = isTight ? CoulombKernel::TightGaussian : CoulombKernel::Gaussian;
    law.smoothForce = fitRational([&](double r2) { return split.correctionForceOverR(r2); }, end,
                                  isTight ? tightEwaldDegree : ewaldDegree);
    law.smoothEnergy = fitRational([&](double r2) { return split.correction(r2); }, end, ewaldEnergyDegree);
    if (p.coulombModifier == mdp::Modifier::PotentialShift) law.coulombShift = static_cast<float>(split.atCutoff);
}

/// V = f qq (1/r + k r^2 - c), where c makes it vanish at the cut-off.
void setReactionField(PairSettings& law, const Parameters& p) {
    const double k = reactionFieldK(p);
    const bool shifted =
        p.coulombModifier == mdp::Modifier::PotentialShift || p.coulombType != mdp::CoulombType::Cutoff;
    law.coulombKernel = CoulombKernel::ReactionField;
    law.smoothForce.constant = static_cast<float>(-2 * k);
    law.smoothEnergy.constant = static_cast<float>(shifted ? -1 / p.rcoulomb - k * square(p.rcoulomb) : 0);
}

/// This turns r^-p into r^-p - p (a s^3 / 3 + b s^4 / 4) - shift, where s = max(r - switchRadius, 0).
struct ExactLjPower {
    double a = 0, b = 0, shift = 0;
    LjPower forKernels(double switchRadius) const {
        return {static_cast<float>(a - b * switchRadius), static_cast<float>(b), static_cast<float>(shift)};
    }
};

/// With a force switch, a and b make the force and its slope vanish at the cut-off, and the shift the potential.
ExactLjPower ljPower(const Parameters& p, int power) {
    const double rc = p.rvdw, atCutoff = std::pow(rc, -power);
    if (p.vdwModifier == mdp::Modifier::PotentialShift) return {0, 0, atCutoff};
    if (p.vdwModifier != mdp::Modifier::ForceSwitch) return {};
    const double r1 = p.rvdwSwitch, width = rc - r1;
    const double a = -((power + 4) * rc - (power + 1) * r1) * atCutoff / square(rc * width);
    const double b = ((power + 3) * rc - (power + 1) * r1) * atCutoff / (square(rc) * cube(width));
    return {a, b, atCutoff - power * cube(width) * (a / 3 + b * width / 4)};
}

void setLennardJones(PairSettings& law, const Parameters& p, const std::optional<DispersionSplit>& split) {
    law.ljCutoff2 = static_cast<float>(square(p.rvdw));
    law.switchRadius = static_cast<float>(p.rvdwSwitch);
    law.power6 = ljPower(p, 6).forKernels(p.rvdwSwitch);
    law.power12 = ljPower(p, 12).forKernels(p.rvdwSwitch);
    if (split) {
        law.ljModifier = LjModifier::Ewald;
        law.ljEwaldGamma2 = static_cast<float>(square(split->gamma));
        law.ljEwaldShift = static_cast<float>(split->meshShare(p.rvdw) * ljPower(p, 6).shift);
    } else if (p.vdwModifier == mdp::Modifier::ForceSwitch) {
        law.ljModifier = LjModifier::ForceSwitch;
    } else if (p.vdwModifier == mdp::Modifier::PotentialSwitch) {
        law.ljModifier = LjModifier::PotentialSwitch;
        law.inverseSwitchWidth = static_cast<float>(1 / (p.rvdw - p.rvdwSwitch));
    }
    law.ljKernel = LjKernel::General;
    if (p.rvdw == p.rcoulomb && law.ljModifier == LjModifier::Shift) law.ljKernel = LjKernel::Plain;
    const bool isShort = law.coulombKernel == CoulombKernel::Polynomial && law.coulombCutoff2 < law.cutoff2;
    if (p.rvdw == p.rcoulomb && law.ljModifier == LjModifier::ForceSwitch && p.rvdw - p.rvdwSwitch <= 1 && !isShort)
        law.ljKernel = LjKernel::ForceSwitch;
}

} // namespace

double coulombScale(const Parameters& p) { return p.epsilonR == 0 ? 0 : coulombConstant / p.epsilonR; }

double reactionFieldK(const Parameters& p) {
    if (p.coulombType == mdp::CoulombType::Cutoff) return 0;
    return (p.epsilonRf == 0 ? 0.5 : (p.epsilonRf - p.epsilonR) / (2 * p.epsilonRf + p.epsilonR)) / cube(p.rcoulomb);
}

double modifiedPower(const Parameters& p, int power, double r) {
    const double s = std::max(r - p.rvdwSwitch, 0.0);
    if (p.vdwModifier == mdp::Modifier::PotentialSwitch) {
        const double t = s / (p.rvdw - p.rvdwSwitch);
        return std::pow(r, -power) * (1 + cube(t) * (-10 + t * (15 - 6 * t)));
    }
    const ExactLjPower c = ljPower(p, power);
    return std::pow(r, -power) - power * cube(s) * (c.a / 3 + c.b * s / 4) - c.shift;
}

PairSettings makePairSettings(const Parameters& p, const EwaldPlan& ewald) {
    PairSettings law{};
    law.cutoff2 = static_cast<float>(square(p.cutoff()));
    law.coulombScale = static_cast<float>(coulombScale(p));
    if (ewald.coulomb && ewald.coulomb->polynomial) setPolynomialSplit(law, *ewald.coulomb);
    else if (ewald.coulomb) setGaussianSplit(law, p, *ewald.coulomb);
    else setReactionField(law, p);
    setLennardJones(law, p, ewald.dispersion);
    return law;
}

std::string describePme(const PmeSettings& law) {
    if (law.polynomialSplit)
        return fmt::format(
            "Coulomb mesh: {} x {} x {} points, prolate window of order {}, polynomial split at {:g} nm.", law.size.x,
            law.size.y, law.size.z, law.order, law.splitting);
    return fmt::format("{} mesh: {} x {} x {} points, order {}, splitting {:.5f} /nm.",
                       law.kind == PmeKind::Coulomb ? "Coulomb" : "Dispersion", law.size.x, law.size.y, law.size.z,
                       law.order, law.splitting);
}

NonbondedModel::NonbondedModel(const RunInput& input, const AtomTable& atoms, EwaldPlan plan)
    : ewald(std::move(plan)), law(makePairSettings(input.parameters, ewald)),
      typeCount(input.topology.atomTypeCount + 1), ljTable(square(static_cast<std::size_t>(typeCount))),
      typeHasLj(typeCount), ljPmeCoefficient(typeCount) {
    const Parameters& p = input.parameters;
    const Topology& top = input.topology;
    for (int a = 0; a < top.atomTypeCount; ++a) {
        for (int b = 0; b < top.atomTypeCount; ++b) {
            ljTable[a * typeCount + b] = {static_cast<float>(6 * top.c6(a, b)), static_cast<float>(12 * top.c12(a, b))};
            if (top.c6(a, b) != 0 || top.c12(a, b) != 0) typeHasLj[a] = 1;
        }
        if (ewald.dispersion) ljPmeCoefficient[a] = static_cast<float>(std::sqrt(top.c6(a, a)));
    }

    if (ewald.coulomb) {
        const float largest = std::abs(std::ranges::max(atoms.charge, {}, [](float q) { return std::abs(q); }));
        meshes.push_back(ewald.meshFor(PmeKind::Coulomb, law.coulombScale, largest));
        coulombShortfall = p.rcoulomb - ewald.coulomb->cutoff;
    }
    if (ewald.dispersion) meshes.push_back(ewald.meshFor(PmeKind::Dispersion, 1, std::ranges::max(ljPmeCoefficient)));
    planPasses(p, atoms);
    uniform[0] = uniformTerms(input, atoms, 0);
    uniform[1] = atoms.perturbed.empty() ? uniform[0] : uniformTerms(input, atoms, 1);
}

/// With a reaction field, an atom has half of what an excluded pair has at r = 0.
double NonbondedModel::coulombSelfEnergy(double charge2) const {
    return ewald.coulomb ? ewald.coulomb->selfEnergy(charge2) : charge2 * law.smoothEnergy.constant / 2;
}

UniformTerms NonbondedModel::uniformTerms(const RunInput& input, const AtomTable& atoms, int state) const {
    double charge2 = 0, dispersion = 0;
    for (int a = 0; a < atoms.size(); ++a) {
        const PerturbedAtom atom = atoms.endsOf(a);
        charge2 += square<double>(atom.charge.at(state));
        dispersion += input.topology.c6(atom.type.at(state), atom.type.at(state));
    }
    const double scale = coulombScale(input.parameters);
    UniformTerms terms{};
    terms.dispersion = makeDispersionCorrection(input, atoms, state);
    terms.coulombSelfEnergy = coulombSelfEnergy(scale * charge2);
    terms.ljSelfEnergy = ljSelfEnergy(dispersion);
    if (ewald.coulomb) terms.netChargeEnergy = scale * ewald.coulomb->netChargeEnergy(atoms.totalCharge.at(state));
    // Between walls the background fills the taller cell. With the input's own split, GROMACS's box is kept.
    if (law.coulombKernel == CoulombKernel::Polynomial) terms.netChargeEnergy /= input.parameters.cellStretch();
    return terms;
}

void NonbondedModel::planPasses(const Parameters& p, const AtomTable& atoms) {
    using enum MeshPass::Amounts;
    for (int mesh = 0; mesh < std::ssize(meshes); ++mesh) {
        passes.push_back({mesh, Mixed});
        const PmeKind kind = meshes[mesh].kind;
        const auto changes = [&](const PerturbedAtom& atom) {
            return amountsOf(atom, kind)[0] != amountsOf(atom, kind)[1];
        };
        if (std::ranges::none_of(atoms.perturbed, changes)) continue;
        const double lambda = p.startLambdas()[lambdaOf(kind)];
        if (p.freeEnergy->varies() || (lambda != 0 && lambda != 1)) passes.push_back({mesh, Difference});
        passes.insert(passes.end(), {{mesh, StateA}, {mesh, StateB}});
    }
}

} // namespace mdmini
