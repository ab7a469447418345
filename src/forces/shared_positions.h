// This file lets a force term on any rank know the positions of a few atoms.
#pragma once

#include "forces/term_step.h"

namespace mdmini {

/// Puts the position of a listed home atom into three sums.
struct SharePositions {
    Particles particles;
    const int* atoms; // -1 for none
    GlobalSums sums;

    MD_HD void operator()(int k) const {
        if (atoms[k] < 0 || !particles.isHome(atoms[k])) return;
        for (int axis = 0; axis < 3; ++axis) sums.add(k, 3 * k + axis, particles.position(atoms[k])[axis]);
    }
};

/// Returns three totals for each of the atoms, which are its position. A single rank needs none, and gets null.
inline const double* sharePositions(const TermStep& step, TermTable<int> atoms, TermSums positions) {
    if (step.particles.areAll()) return nullptr;
    step.forEach(positions.columns.size() / 3,
                 SharePositions{step.particles, step.data(atoms), step.sums.from(positions.columns.begin)});
    return step.total(positions);
}

} // namespace mdmini
