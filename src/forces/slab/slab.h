// The Ewald correction for a slab that is periodic in x and y only, which ewald-geometry = 3dc asks for.
//
//     V = 2 pi f / volume * (M^2 - Q sum(q z^2) - Q^2 Lz^2 / 12),   with M = sum(q z) and Q = sum(q).
//
// f is 1 / (4 pi eps0 eps_r). Yeh and Berkowitz, J. Chem. Phys. 111, 3155 (1999), with the net-charge terms of
// Ballenegger, Arnold and Cerda, ibid. 131, 094107 (2009). As in GROMACS, it adds nothing to the virial, and with
// free energy it is linear in the lambda of the charges.
#pragma once

#include "atoms/particles.h"
#include "base/constants.h"
#include "forces/force_term.h"
#include "physics/lambda.h"

namespace mdmini {

std::unique_ptr<ForceTerm> makeSlabCorrection(const Model& model, TermRegistry& registry);

/// Returns each atom's q x, q y and q z at the present lambda, and then q z and q z^2 for each end state.
struct SumDipole {
    static constexpr int firstOfStates = 3, perState = 2, count = firstOfStates + 2 * perState;

    Particles particles;
    const Ends<float>* charges; // by number in the whole system
    const Lambdas* lambdas;

    MD_HD std::array<double, count> operator()(int atom) const {
        const Float4 r = particles.xq[particles.slotOf[atom]];
        const double a = charges[atom][0], b = charges[atom][1], q = mix(a, b, (*lambdas)[Lambda::Coulomb]);
        return {q * r.x, q * r.y, q * r.z, a * r.z, a * r.z * r.z, b * r.z, b * r.z * r.z};
    }
};

/// Adds the force on each atom. The system's first atom returns the whole energy, and adds the whole dV/dlambda.
struct AddSlabForce {
    SumDipole source;
    const double* moments; // its totals
    double coulombScale;
    Ends<double> totalCharge;
    GlobalSums sums;
    int slopeColumn; // 0 unless dV/dlambda is wanted

    MD_HD EnergyAndVirial operator()(int atom) const {
        const Particles& particles = source.particles;
        const double scale = 2 * pi * coulombScale / volume(particles.cell->box.vectors);
        const double lambda = (*source.lambdas)[Lambda::Coulomb], height = particles.cell->height;
        const int slot = particles.slotOf[atom];
        Ends<double> force{}, energy{};
        for (int state = 0; state < 2; ++state) {
            const double* own = moments + SumDipole::firstOfStates + SumDipole::perState * state;
            const double dipole = own[0], spread = own[1], net = totalCharge[state];
            force[state] = -2 * scale * source.charges[atom][state] * (dipole - net * particles.xq[slot].z);
            energy[state] = scale * (square(dipole) - net * spread - square(net * height) / 12);
        }
        particles.addForce(slot, {0, 0, static_cast<float>(mix(force[0], force[1], lambda))});
        if (atom != 0) return {};
        if (slopeColumn != 0) sums.add(atom, slopeColumn, energy[1] - energy[0]);
        return {mix(energy[0], energy[1], lambda), {}};
    }
};

} // namespace mdmini
