#include "model/nonbonded.h"

#include <complex>

#include <fmt/format.h>

#include "model/rational_fit.h"

namespace mdmini {
namespace {

/// The x at which a function that falls from 1 towards 0 reaches `value`.
template <class Falling> double solveFalling(Falling function, double value) {
    double low = 0, high = 30;
    for (int round = 0; round < 60; ++round) {
        const double middle = (low + high) / 2;
        (function(middle) > value ? low : high) = middle;
    }
    return low;
}

void setEwald(PairSettings& law, const Parameters& p) {
    // Up to this beta^2 r^2, which the usual ewald-rtol of 1e-5 reaches, the lower degree has an error of 3e-6
    // of the bare force at the cut-off. No fit is shorter: too easy a one could hide a pole beside a zero.
    constexpr double usualRange = 9.8;
    const double beta = ewaldBeta(p), end = std::max(square(p.rcoulomb), usualRange / square(beta));
    const auto energy = [&](double r2) { return -std::erf(beta * std::sqrt(r2)) / std::sqrt(r2); };
    const auto forceOverR = [&](double r2) {
        return (2 * beta / std::sqrt(pi) * std::exp(-beta * beta * r2) + energy(r2)) / r2;
    };
    law.degree = square(beta * p.rcoulomb) <= usualRange ? ewaldDegree : tightEwaldDegree;
    law.smoothForce = fitRational(forceOverR, end, law.degree);
    law.smoothEnergy = fitRational(energy, end, ewaldEnergyDegree);
    if (p.coulombModifier == mdp::Modifier::PotentialShift)
        law.coulombShift = static_cast<float>(p.ewaldRtol / p.rcoulomb);
}

void setReactionField(PairSettings& law, const Parameters& p) {
    const double k = reactionFieldK(p);
    const bool shifted =
        p.coulombModifier == mdp::Modifier::PotentialShift || p.coulombType != mdp::CoulombType::Cutoff;
    law.degree = reactionFieldDegree;
    law.smoothForce.constant = static_cast<float>(-2 * k);
    law.smoothEnergy.constant = static_cast<float>(shifted ? -1 / p.rcoulomb - k * square(p.rcoulomb) : 0);
}

struct ExactLjPower {
    double a = 0, b = 0, shift = 0;
    LjPower rounded() const { return {static_cast<float>(a), static_cast<float>(b), static_cast<float>(shift)}; }
};

ExactLjPower ljPower(const Parameters& p, int power) {
    const double rc = p.rvdw, atCutoff = std::pow(rc, -power);
    if (p.vdwModifier == mdp::Modifier::PotentialShift) return {0, 0, atCutoff};
    if (p.vdwModifier != mdp::Modifier::ForceSwitch) return {};
    const double r1 = p.rvdwSwitch, width = rc - r1;
    const double a = -((power + 4) * rc - (power + 1) * r1) * atCutoff / square(rc * width);
    const double b = ((power + 3) * rc - (power + 1) * r1) * atCutoff / (square(rc) * cube(width));
    return {a, b, atCutoff - power * cube(width) * (a / 3 + b * width / 4)};
}

void setLennardJones(PairSettings& law, const Parameters& p) {
    law.ljCutoff2 = static_cast<float>(square(p.rvdw));
    law.switchRadius = static_cast<float>(p.rvdwSwitch);
    law.power6 = ljPower(p, 6).rounded();
    law.power12 = ljPower(p, 12).rounded();
    if (p.usesLjPme()) {
        const double gamma = ewaldGamma(p);
        law.ljModifier = LjModifier::Ewald;
        law.ljEwaldGamma2 = static_cast<float>(square(gamma));
        law.ljEwaldShift = static_cast<float>((1 - dispersionScreening(gamma * p.rvdw)) * ljPower(p, 6).shift);
    } else if (p.vdwModifier == mdp::Modifier::ForceSwitch) {
        law.ljModifier = LjModifier::ForceSwitch;
    } else if (p.vdwModifier == mdp::Modifier::PotentialSwitch) {
        law.ljModifier = LjModifier::PotentialSwitch;
        law.inverseSwitchWidth = static_cast<float>(1 / (p.rvdw - p.rvdwSwitch));
    }
    law.ljKernel = LjKernel::General;
    if (p.rvdw == p.rcoulomb && law.ljModifier == LjModifier::Shift) law.ljKernel = LjKernel::Plain;
    if (p.rvdw == p.rcoulomb && law.ljModifier == LjModifier::ForceSwitch) law.ljKernel = LjKernel::ForceSwitch;
}

} // namespace

double coulombScale(const Parameters& p) { return p.epsilonR == 0 ? 0 : coulombConstant / p.epsilonR; }

double ewaldBeta(const Parameters& p) {
    return solveFalling([](double y) { return std::erfc(y); }, p.ewaldRtol) / p.rcoulomb;
}

double dispersionScreening(double y) { return std::exp(-y * y) * (1 + y * y + square(y * y) / 2); }

double ewaldGamma(const Parameters& p) { return solveFalling(dispersionScreening, p.ewaldRtolLj) / p.rvdw; }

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

PairSettings makePairSettings(const Parameters& p) {
    PairSettings law{};
    law.cutoff2 = static_cast<float>(square(p.cutoff()));
    law.coulombScale = static_cast<float>(coulombScale(p));
    if (p.usesCoulombPme()) setEwald(law, p);
    else setReactionField(law, p);
    setLennardJones(law, p);
    return law;
}

std::vector<float> inverseSplineModuli(const PmeSettings& law) {
    std::vector<double> weights;
    withPmeOrder(law.order, [&]<int Order>() {
        const Spline<Order, double> spline(0);
        weights.assign(spline.weight.begin(), spline.weight.end());
    });
    std::vector<float> inverse;
    for (int axis = 0; axis < 3; ++axis) {
        const int size = law.size[axis];
        const auto modulus = [&](int m) {
            std::complex<double> sum;
            for (int j = 0; j < law.order; ++j) sum += weights[j] * std::polar(1.0, 2 * pi * j * m / size);
            return std::norm(sum);
        };
        for (int m = 0; m < size; ++m) {
            const bool vanishes = law.order % 2 == 1 && 2 * m == size; // take its neighbours' value instead
            inverse.push_back(static_cast<float>(1 / modulus(vanishes ? m - 1 : m)));
        }
    }
    return inverse;
}

std::string describePme(const PmeSettings& law) {
    return fmt::format("{} mesh: {} x {} x {} points, order {}, splitting {:.5f} /nm.",
                       law.kind == PmeKind::Coulomb ? "Coulomb" : "Dispersion", law.size.x, law.size.y, law.size.z,
                       law.order, law.splitting);
}

NonbondedModel::NonbondedModel(const RunInput& input, const AtomTable& atoms)
    : law(makePairSettings(input.parameters)), typeCount(input.topology.atomTypeCount + 1),
      ljTable(square(static_cast<std::size_t>(typeCount))), typeHasLj(typeCount), ljPmeCoefficient(typeCount) {
    const Parameters& p = input.parameters;
    const Topology& top = input.topology;
    for (int a = 0; a < top.atomTypeCount; ++a) {
        for (int b = 0; b < top.atomTypeCount; ++b) {
            ljTable[a * typeCount + b] = {static_cast<float>(6 * top.c6(a, b)), static_cast<float>(12 * top.c12(a, b))};
            if (top.c6(a, b) != 0 || top.c12(a, b) != 0) typeHasLj[a] = 1;
        }
        if (p.usesLjPme()) ljPmeCoefficient[a] = static_cast<float>(std::sqrt(top.c6(a, a)));
    }

    double charge2 = 0, dispersion = 0;
    float largestCharge = 0;
    for (int a = 0; a < atoms.size(); ++a) {
        charge2 += square<double>(atoms.charge[a]);
        dispersion += top.c6(atoms.type[a], atoms.type[a]);
        largestCharge = std::max(largestCharge, std::abs(atoms.charge[a]));
    }
    const double scale = coulombScale(p);
    if (p.usesCoulombPme()) {
        const double beta = ewaldBeta(p);
        meshes.push_back(
            {PmeKind::Coulomb, p.fourierSize, p.pmeOrder, static_cast<float>(beta), law.coulombScale, largestCharge});
        coulombSelfEnergy = -scale * charge2 * beta / std::sqrt(pi);
        netChargeEnergy = -pi * scale * square(atoms.totalCharge / beta) / 2;
    } else { // half of what an excluded pair has at r = 0
        coulombSelfEnergy = scale * charge2 * law.smoothEnergy.constant / 2;
    }
    if (p.usesLjPme()) {
        const double gamma = ewaldGamma(p);
        meshes.push_back({PmeKind::Dispersion, p.fourierSize, p.pmeOrder, static_cast<float>(gamma), 1,
                          std::ranges::max(ljPmeCoefficient)});
        ljSelfEnergy = square(cube(gamma)) * dispersion / 12;
    }
}

} // namespace mdmini
