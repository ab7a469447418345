// The energies that do not depend on where the atoms are.
#pragma once

#include "model/dispersion_correction.h"

namespace mdmini {

/// These are the terms at one value of lambda. Each is linear in its component.
struct UniformTerms {
    Lambdas lambdas;
    DispersionCorrection dispersion;
    double coulombSelfEnergy, ljSelfEnergy;
    double netChargeEnergy; // in its neutralising background, times the volume

    MD_HD static UniformTerms between(const Ends<UniformTerms>& ends, const Lambdas& lambdas) {
        const UniformTerms &a = ends[0], &b = ends[1];
        const double coulomb = lambdas[Lambda::Coulomb], vdw = lambdas[Lambda::Vdw];
        return {lambdas,
                {mix(a.dispersion.energyTimesVolume, b.dispersion.energyTimesVolume, vdw),
                 mix(a.dispersion.energyOffset, b.dispersion.energyOffset, vdw),
                 mix(a.dispersion.virialTimesVolume, b.dispersion.virialTimesVolume, vdw)},
                mix(a.coulombSelfEnergy, b.coulombSelfEnergy, coulomb),
                mix(a.ljSelfEnergy, b.ljSelfEnergy, vdw),
                mix(a.netChargeEnergy, b.netChargeEnergy, coulomb)};
    }

    double coulombEnergy(double boxVolume) const { return coulombSelfEnergy + netChargeEnergy / boxVolume; }
    double ljEnergy(double boxVolume) const { return ljSelfEnergy + dispersion.energy(boxVolume); }
};

} // namespace mdmini
