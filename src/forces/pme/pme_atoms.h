// This file has the atoms as PME sees them, on the CPU and on a GPU.
#pragma once

#include "atoms/particles.h"
#include "device/global_sums.h"
#include "physics/pme.h"

namespace mdmini {

/// These are the atoms that a mesh takes its charges from and gives its forces to.
struct PmeAtoms {
    int count;
    const Float4* xq;
    Float4* f;
    const int* type;
    const float* typeCoefficient;
    const Cell* cell;

    /// Returns the position and the amount: the charge, or for dispersion a coefficient of the type. It is 0 for
    /// padding.
    MD_HD Float4 at(int index, PmeKind kind) const {
        const Float4 atom = xq[index];
        return kind == PmeKind::Coulomb ? atom : pack(atom.xyz(), typeCoefficient[type[index]]);
    }
};

MD_HD int energyColumn(PmeKind kind) { return kind == PmeKind::Coulomb ? sum::coulombPme : sum::ljPme; }

} // namespace mdmini
