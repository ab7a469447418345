// The Ewald correction for a slab that is periodic in x and y only, which ewald-geometry = 3dc asks for.
//
//     V = 2 pi f / volume * (M^2 - Q sum(q z^2) - Q^2 Lz^2 / 12),   with M = sum(q z) and Q = sum(q).
//
// f is 1 / (4 pi eps0 eps_r). Yeh and Berkowitz, J. Chem. Phys. 111, 3155 (1999), with the net-charge terms of
// Ballenegger, Arnold and Cerda, ibid. 131, 094107 (2009). As in GROMACS, it adds nothing to the virial.
#pragma once

#include "atoms/particles.h"
#include "base/constants.h"
#include "forces/force_term.h"

namespace mdmini {

std::unique_ptr<ForceTerm> makeSlabCorrection(const Model& model, TermRegistry& registry);

/// Returns each atom's q x, q y, q z and q z^2.
struct SumDipole {
    Particles particles;

    MD_HD std::array<double, 4> operator()(int atom) const {
        const Float4 xq = particles.xq[particles.slotOf[atom]];
        const double q = xq.w;
        return {q * xq.x, q * xq.y, q * xq.z, q * xq.z * xq.z};
    }
};

/// Adds the force on each atom. The system's first atom returns the whole energy.
struct AddSlabForce {
    Particles particles;
    const double* moments; // the totals of SumDipole
    double coulombScale, totalCharge;

    MD_HD EnergyAndVirial operator()(int atom) const {
        const Mat3& box = particles.cell->box.vectors;
        const double scale = 2 * pi * coulombScale / volume(box), dipole = moments[2], height = particles.cell->height;
        const int slot = particles.slotOf[atom];
        const Float4 xq = particles.xq[slot];
        particles.addForce(slot, {0, 0, static_cast<float>(-2 * scale * xq.w * (dipole - totalCharge * xq.z))});
        if (atom != 0) return {};
        return {scale * (square(dipole) - totalCharge * moments[3] - square(totalCharge * height) / 12), {}};
    }
};

} // namespace mdmini
