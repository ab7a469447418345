#include "model/ewald_plan.h"

namespace mdmini {
namespace {

/// Returns the x at which a function that falls from 1 towards 0 reaches `value`.
template <class Falling> double solveFalling(Falling function, double value) {
    double low = 0, high = 30;
    for (int round = 0; round < 60; ++round) {
        const double middle = (low + high) / 2;
        (function(middle) > value ? low : high) = middle;
    }
    return low;
}

double dispersionScreening(double y) { return std::exp(-y * y) * (1 + y * y + square(y * y) / 2); }

} // namespace

double CoulombSplit::shortRange(double r) const { return std::erfc(beta * r) / r; }

double CoulombSplit::correction(double r2) const { return -std::erf(beta * std::sqrt(r2)) / std::sqrt(r2); }

double CoulombSplit::correctionForceOverR(double r2) const {
    return (2 * beta / std::sqrt(pi) * std::exp(-beta * beta * r2) + correction(r2)) / r2;
}

double CoulombSplit::selfEnergy(double squaredCharges) const { return -squaredCharges * beta / std::sqrt(pi); }

double CoulombSplit::netChargeEnergy(double charge) const { return -pi * square(charge / beta) / 2; }

double DispersionSplit::meshShare(double r) const { return 1 - dispersionScreening(gamma * r); }

double DispersionSplit::selfEnergy(double summedC6) const { return square(cube(gamma)) * summedC6 / 12; }

EwaldPlan::EwaldPlan(const Parameters& p) : order(p.pmeOrder), meshSize(p.fourierSize) {
    if (p.usesCoulombPme())
        coulomb = {.cutoff = p.rcoulomb,
                   .beta = solveFalling([](double y) { return std::erfc(y); }, p.ewaldRtol) / p.rcoulomb,
                   .atCutoff = p.ewaldRtol / p.rcoulomb};
    if (p.usesLjPme()) dispersion = {solveFalling(dispersionScreening, p.ewaldRtolLj) / p.rvdw};
}

PmeSettings EwaldPlan::meshFor(PmeKind kind, float scale, float largestAmount) const {
    return {.kind = kind,
            .size = meshSize,
            .order = order,
            .splitting = static_cast<float>(kind == PmeKind::Coulomb ? coulomb->beta : dispersion->gamma),
            .scale = scale,
            .largestAmount = largestAmount};
}

} // namespace mdmini
