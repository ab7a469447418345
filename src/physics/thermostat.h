// Thermostats. Each acts on one group of atoms through a factor and a friction on its velocities.
#pragma once

#include <algorithm>

#include "base/constants.h"
#include "physics/random.h"

namespace mdmini {

enum class Thermostat { None, Berendsen, NoseHoover, VRescale };

struct AnnealingPoint {
    double time, temperature;
};

/// Linear between the points. After the last it holds, or if `periodic` starts again.
MD_HD double annealedTemperature(const AnnealingPoint* points, int count, bool periodic, double time) {
    const double period = points[count - 1].time;
    if (periodic && period > 0) time -= period * std::floor(time / period);
    int next = 0;
    while (next < count && points[next].time < time) ++next;
    if (next == 0 || next == count) return points[std::min(next, count - 1)].temperature;
    const AnnealingPoint &a = points[next - 1], &b = points[next];
    return a.temperature + (b.temperature - a.temperature) * (time - a.time) / (b.time - a.time);
}

/// One temperature-coupling group.
struct HeatBath {
    double degreesOfFreedom;
    double tau;     // ps; negative if the group is not coupled
    double target;  // K
    double inertia; // Nose-Hoover, K ps^2

    DMat3 kinetic, previousKinetic;    // after the last two updates that summed it
    double removedEnergy;              // by Berendsen or v-rescale, so far
    double friction, frictionIntegral; // Nose-Hoover: 1/ps, and its integral over time

    // On a coupling step, v becomes ((scale - drag) v + kick) / (1 + drag).
    float scale, drag;
    // Langevin dynamics: v becomes memory v + noise R / sqrt(m).
    float memory, noise;

    MD_HD double temperature(double kineticEnergy) const {
        return degreesOfFreedom > 0 ? 2 * kineticEnergy / (boltzmann * degreesOfFreedom) : 0;
    }

    /// What the thermostat adds to the conserved energy.
    MD_HD double storedEnergy() const {
        return removedEnergy +
               degreesOfFreedom * boltzmann * (inertia * square(friction) / 2 + target * frictionIntegral);
    }

    MD_HD void setTarget(double kelvin, double dt) {
        target = kelvin;
        const double kept = tau > 0 ? std::exp(-dt / tau) : 1;
        memory = static_cast<float>(kept);
        noise = static_cast<float>(std::sqrt((1 - square(kept)) * boltzmann * target));
    }

    /// Sets `scale` and `drag` for a coupling that stands for `interval` ps.
    MD_HD void couple(Thermostat method, double interval, RandomStream random) {
        const double energy = trace(kinetic);
        scale = 1;
        if (tau < 0 || degreesOfFreedom <= 0) return;
        if (method == Thermostat::NoseHoover) return advanceFriction(temperature(energy), interval);
        if (energy <= 0) return;
        const double factor = method == Thermostat::Berendsen
                                  ? berendsenFactor(temperature(energy), interval)
                                  : std::sqrt(drawKinetic(energy, interval, random) / energy);
        scale = static_cast<float>(factor);
        removedEnergy -= (square(static_cast<double>(scale)) - 1) * energy;
    }

private:
    /// Berendsen et al., J. Chem. Phys. 81, 3684 (1984).
    MD_HD double berendsenFactor(double now, double interval) const {
        if (tau == 0) return 1;
        return std::sqrt(std::min(std::max(1 + interval / tau * (target / now - 1), square(0.8)), square(1.25)));
    }

    /// Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007).
    MD_HD double drawKinetic(double energy, double interval, RandomStream& random) const {
        const double kept = tau > interval / 10 ? std::exp(-interval / tau) : 0;
        const double fresh = (1 - kept) * boltzmann * target / 2;
        const double along = std::sqrt(kept * energy) + std::sqrt(fresh) * random.normals().x;
        return square(along) + fresh * random.chiSquared(degreesOfFreedom - 1);
    }

    /// Hoover, Phys. Rev. A 31, 1695 (1985).
    MD_HD void advanceFriction(double now, double interval) {
        if (inertia <= 0) return;
        const double before = friction;
        friction += interval * (now - target) / inertia;
        frictionIntegral += interval * (before + friction) / 2;
        drag = static_cast<float>(interval * friction / 2);
    }
};

} // namespace mdmini
