// This file has the equations of the thermostats. Each acts on one group of atoms, through a factor and a friction on
// its velocities.
//
// In the formulas, K is the group's kinetic energy, T its temperature, T0 `target`, Nf `degreesOfFreedom` and Dt the
// time between couplings.
#pragma once

#include <algorithm>

#include "base/constants.h"
#include "physics/random.h"

namespace mdmini {

enum class Thermostat { None, Berendsen, NoseHoover, VRescale };

/// A Chain has a number for each link of a Nose-Hoover chain. Leap-frog uses only the first.
constexpr int longestChain = 16;
using Chain = std::array<double, longestChain>;

struct AnnealingPoint {
    double time, temperature; // ps, K
};

/// Interpolates linearly between the points. After the last it holds the value, or if `periodic` starts again.
MD_HD double annealedTemperature(const AnnealingPoint* points, int count, bool periodic, double time) {
    const double period = points[count - 1].time;
    if (periodic && period > 0) time -= period * std::floor(time / period);
    int next = 0;
    while (next < count && points[next].time < time) ++next;
    if (next == 0 || next == count) return points[std::min(next, count - 1)].temperature;
    const AnnealingPoint &a = points[next - 1], &b = points[next];
    return a.temperature + (b.temperature - a.temperature) * (time - a.time) / (b.time - a.time);
}

/// A HeatBath holds the settings and the thermostat's state of one temperature-coupling group.
struct HeatBath {
    double degreesOfFreedom;
    double tau;      // ps; negative if the group is not coupled
    double target;   // K
    double inertia;  // Nose-Hoover: Q = T0 (tau / 2 pi)^2, in K ps^2
    int chainLength; // 0 unless velocity Verlet has a Nose-Hoover chain

    DMat3 kinetic, previousKinetic;   // after the last two updates that summed it
    double removedEnergy;             // kJ/mol; the total that Berendsen or v-rescale took out
    Chain friction, frictionIntegral; // Nose-Hoover: xi in 1/ps, and its integral over time, eta

    // On a coupling step, v becomes ((scale - drag) v + kick) / (1 + drag).
    float scale, drag;
    // In Langevin dynamics, v becomes memory v + noise R / sqrt(m), where R is standard normal.
    float memory, noise;

    /// Returns T = 2 K / (kB Nf).
    MD_HD double temperature(double kineticEnergy) const {
        return degreesOfFreedom > 0 ? 2 * kineticEnergy / (boltzmann * degreesOfFreedom) : 0;
    }

    /// Returns what the thermostat adds to the conserved energy. For Nose-Hoover that is kB (Q xi^2 / 2 + T0 eta) for
    /// each link, and Nf times as much for the first.
    MD_HD double storedEnergy() const {
        double energy = removedEnergy;
        for (int j = 0; j < std::max(chainLength, 1); ++j)
            energy += freedomOf(j) * boltzmann * (inertia * square(friction[j]) / 2 + target * frictionIntegral[j]);
        return energy;
    }

    /// Sets T0, and with it Langevin's memory = exp(-dt / tau) and noise = sqrt((1 - memory^2) kB T0).
    MD_HD void setTarget(double kelvin, double dt) {
        target = kelvin;
        const double kept = tau > 0 ? std::exp(-dt / tau) : 1;
        memory = static_cast<float>(kept);
        noise = static_cast<float>(std::sqrt((1 - square(kept)) * boltzmann * target));
    }

    /// Sets `scale` and `drag` for a coupling that stands for `interval` ps. A chain needs two, which surround one
    /// step.
    MD_HD void couple(Thermostat method, double interval, RandomStream random) {
        const double energy = trace(kinetic);
        scale = 1;
        if (tau < 0 || degreesOfFreedom <= 0) return;
        if (chainLength > 0) return advanceChain(temperature(energy), interval / 2);
        if (method == Thermostat::NoseHoover) return advanceFriction(temperature(energy), interval);
        if (energy <= 0) return;
        scale = static_cast<float>(velocityFactor(method, energy, interval, random));
        removedEnergy -= (square(static_cast<double>(scale)) - 1) * energy;
    }

private:
    /// Returns the degrees of freedom that a link acts on.
    MD_HD double freedomOf(int link) const { return link == 0 ? degreesOfFreedom : 1; }

    MD_HD double velocityFactor(Thermostat method, double energy, double interval, RandomStream& random) const {
        switch (method) {
        case Thermostat::Berendsen: return berendsenFactor(temperature(energy), interval);
        case Thermostat::VRescale: return std::sqrt(drawKinetic(energy, interval, random) / energy);
        case Thermostat::None:
        case Thermostat::NoseHoover: break;
        }
        return 1;
    }

    /// Returns the velocity factor sqrt(1 + (Dt / tau) (T0 / T - 1)), kept within [0.8, 1.25] as in GROMACS.
    /// The method is that of Berendsen et al., J. Chem. Phys. 81, 3684 (1984).
    MD_HD double berendsenFactor(double now, double interval) const {
        if (tau == 0) return 1;
        return std::sqrt(std::min(std::max(1 + interval / tau * (target / now - 1), square(0.8)), square(1.25)));
    }

    /// Draws v-rescale's next kinetic energy, K' = (sqrt(c K) + sqrt(k) R)^2 + k X. Here c = exp(-Dt / tau), or 0 if
    /// tau <= Dt / 10; k = (1 - c) kB T0 / 2; R is standard normal and X is chi-squared with Nf - 1 degrees.
    /// The method is that of Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007).
    MD_HD double drawKinetic(double energy, double interval, RandomStream& random) const {
        const double kept = tau > interval / 10 ? std::exp(-interval / tau) : 0;
        const double fresh = (1 - kept) * boltzmann * target / 2;
        const double along = std::sqrt(kept * energy) + std::sqrt(fresh) * random.normals().x;
        return square(along) + fresh * random.chiSquared(degreesOfFreedom - 1);
    }

    /// Advances Nose-Hoover's dxi/dt = (T - T0) / Q and deta/dt = xi by Dt, and sets drag = Dt xi / 2.
    /// The method is that of Hoover, Phys. Rev. A 31, 1695 (1985), with no chain.
    MD_HD void advanceFriction(double now, double interval) {
        if (inertia <= 0) return;
        const double before = friction[0];
        friction[0] += interval * (now - target) / inertia;
        frictionIntegral[0] += interval * (before + friction[0]) / 2;
        drag = static_cast<float>(interval * friction[0] / 2);
    }

    /// Advances a chain by `time`, and sets `scale`. The first link brakes the atoms, and each other the link before
    /// it. The method is that of Martyna, Tuckerman, Tobias and Klein, Mol. Phys. 87, 1117 (1996), with five rounds of
    /// Suzuki's five sub-steps.
    MD_HD void advanceChain(double now, double time) {
        if (inertia <= 0) return;
        double factor = 1;
        const auto kick = [&](int j, double h) {
            const double kelvin = j == 0 ? square(factor) * now : freedomOf(j - 1) * inertia * square(friction[j - 1]);
            const double kept = j + 1 < chainLength ? std::exp(-h * friction[j + 1] / 4) : 1;
            friction[j] = kept * (kept * friction[j] + h * (kelvin - target) / (2 * inertia));
        };
        constexpr int rounds = 5, subSteps = 5;
        constexpr double outerWeight = 0.2967324292201065;
        for (int k = 0; k < rounds * subSteps; ++k) {
            const double h = (k % subSteps == 2 ? 1 - 4 * outerWeight : outerWeight) * time / rounds;
            for (int j = chainLength - 1; j >= 0; --j) kick(j, h);
            factor *= std::exp(-h * friction[0]);
            for (int j = 0; j < chainLength; ++j) frictionIntegral[j] += h * friction[j];
            for (int j = 0; j < chainLength; ++j) kick(j, h);
        }
        scale = static_cast<float>(factor);
    }
};

} // namespace mdmini
