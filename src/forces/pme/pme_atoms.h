// This file has the atoms as PME sees them, on the CPU and on a GPU.
#pragma once

#include "atoms/particles.h"
#include "device/global_sums.h"
#include "physics/pme.h"

namespace mdmini {

/// These are the atoms that a mesh takes its charges from and gives its forces to.
struct PmeAtoms {
    int count; // of slots

    const Float4* xq;
    Float4* f;
    const int* key;       // into `amounts`: the type, or in a free-energy run the atom
    const float* amounts; // Without them, the charges are those in `xq`.
    const Cell* cell;
    // Only a GPU needs these two.
    int atomCount = 0;           // in the whole system
    std::array<Span, 2> homes{}; // those of the rank's Patch; empty if the atoms may be anywhere

    /// Returns the position and the amount: the charge, or for dispersion a coefficient of the type. It is 0 for
    /// padding.
    MD_HD Float4 at(int index) const {
        const Float4 atom = xq[index];
        return amounts == nullptr ? atom : pack(atom.xyz(), amounts[key[index]]);
    }
};

MD_HD int energyColumn(PmeKind kind) { return kind == PmeKind::Coulomb ? sum::coulombPme : sum::ljPme; }

} // namespace mdmini
