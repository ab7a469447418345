// A force term that is not part of mdmini: a harmonic trap that grows stiffer with every step.
//
//     V = sum of m/2 w^2 |x - c|^2,   with w^2 = w0^2 (1 + n / 1000).
//
// The centre c is the mean of all positions, and n is the number of steps that the trap has counted.
#pragma once

#include "atoms/particles.h"
#include "device/global_sums.h"

namespace mdmini {

struct SumPositions {
    Particles particles;

    MD_HD std::array<double, 4> operator()(int atom) const {
        const Vec3 x = particles.position(atom);
        return {x.x, x.y, x.z, 1};
    }
};

struct AddTrapForce {
    Particles particles;
    const float* stiffness; // m w0^2 of each atom of the whole system, in kJ/mol/nm^2
    const double *positions, *steps;

    MD_HD EnergyAndVirial operator()(int atom) const {
        const Vec3 centre = (DVec3{positions[0], positions[1], positions[2]} / positions[3]).as<float>();
        const Vec3 offset = particles.position(atom) - centre;
        const float k = stiffness[atom] * static_cast<float>(1 + *steps / 1000);
        particles.addForce(particles.slotOf[atom], -k * offset);
        Tensor virial{};
        addVirial(virial, offset, -k * offset);
        return {k / 2 * norm2(offset), virial};
    }
};

struct CountStep {
    double* steps;

    MD_HD void operator()(int /*only*/) const { ++*steps; }
};

} // namespace mdmini
