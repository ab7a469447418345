// The operations that take atoms to PLUMED, and its forces back.
#pragma once

#include "forces/term_step.h"

namespace mdmini::plumed {

/// Copies the box to three rows, and after it the position or force of each listed atom. Other ranks' atoms get zeros.
struct CopyAtoms {
    static constexpr int boxRows = 3;

    Particles particles;
    const int* atoms;
    const Float4* from;
    Vec3* to;

    MD_HD void operator()(int row) const {
        if (row < boxRows) {
            to[row] = particles.cell->bounds()[row];
            return;
        }
        const int atom = atoms[row - boxRows];
        to[row] = particles.isHome(atom) ? from[particles.slotOf[atom]].xyz() : Vec3{};
    }
};

/// Adds the force on each listed atom.
struct AddBias {
    Particles particles;
    const int* atoms;
    const Vec3* forces;

    MD_HD void operator()(int k) const {
        if (const int atom = atoms[k]; particles.isHome(atom)) particles.addForce(particles.slotOf[atom], forces[k]);
    }
};

struct AddBiasVirial {
    GlobalSums sums;
    DMat3 virial;

    MD_HD void operator()(int /*only*/) const {
        const DMat3& m = virial;
        const std::array<double, 9> parts{m.x.x, m.y.y,         m.z.z,         m.x.y,        m.x.z,
                                          m.y.z, m.y.x - m.x.y, m.z.x - m.x.z, m.z.y - m.y.z};
        for (int k = 0; k < 9; ++k) sums.add(0, k < 6 ? sum::virial + k : sum::skewVirial + k - 6, parts[k]);
    }
};

} // namespace mdmini::plumed
