// This file speeds up two operations of atoms/transfers.h, which item by item would take a CPU a twentieth of a step.
#pragma once

#include <omp.h>

#include "atoms/transfers.h"

namespace mdmini {

/// Copies the modes a line along z at a time.
inline void runItems(const ReorderModes& op, Span modes) {
    for (int index = modes.begin; index < modes.end;) {
        const int count = std::min(op.depth - index % op.depth, modes.end - index);
        if (op.packs) std::copy_n(op.planes + index, count, &op.packedFor(index));
        else std::copy_n(&op.packedFor(index), count, op.planes + index);
        index += count;
    }
}

/// Adds the returned forces. A rank of one thread needs no atomic additions.
inline void runItems(const AddReturnedForces& op, Span items) {
    const bool plain = omp_get_num_threads() == 1 && op.particles.exactF == nullptr;
    for (int k = items.begin; k < items.end; ++k) {
        Float4& force = op.particles.f[op.particles.slotOf[op.atoms[k]]];
        if (plain) force = pack(force.xyz() + op.received[k].xyz(), force.w);
        else op(k);
    }
}

} // namespace mdmini
