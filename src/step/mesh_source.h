#pragma once

#include "physics/mesh.h"
#include "step/ledger.h"
#include "step/particles.h"

namespace mdmini {

/// What the atoms put on a mesh: their charges, or for dispersion a coefficient of their type.
struct MeshSource {
    Particles particles;
    const float* typeCoefficient; // null for charges

    /// Position and amount; the amount is 0 for padding.
    MD_HD Float4 at(int slot) const {
        const Float4 xq = particles.xq[slot];
        return typeCoefficient == nullptr ? xq : pack(xq.xyz(), typeCoefficient[particles.type[slot]]);
    }
    MD_HD int energyColumn() const { return typeCoefficient == nullptr ? sum::coulombMesh : sum::ljMesh; }
};

} // namespace mdmini
