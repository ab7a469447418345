// The per-atom arrays as kernels see them.
//
// Atoms have two orders. Velocities, and all that the topology gives, are in atom order and never move.
// Positions and forces are in slot order: clusters of eight neighbours, made anew by every search.
#pragma once

#include <atomic>
#include <cstdint>

#include "physics/box.h"
#include "system/atom_table.h"

namespace mdmini {

/// Trouble that kernels flag for the host.
struct Status {
    int maskedEntriesNeeded, otherEntriesNeeded; // above the capacity if a pair list overflowed
    int lostAtom;                                // one past an atom whose position is no longer finite
    int boxTooSmall;
    int constraintFailures;
    unsigned long long largestForce; // float bits, then the atom
};

struct Particles {
    int count; // of home atoms, which come first; the others are the halo

    // In slot order
    Float4* xq; // position and charge
    Float4* f;  // every force term adds here; the update clears it
    int* type;
    int* atomOf; // -1 for padding

    // In atom order
    int* slotOf;
    Float4* v; // velocity and inverse mass; in a minimisation, force and 1
    const float* mass;
    const AtomTraits* traits;
    const int* globalIndex; // null on a single rank
    bool anyFrozen;

    Cell* cell;
    Status* status;

    /// The atom's number in the whole system.
    MD_HD int numberOf(int atom) const { return globalIndex != nullptr ? globalIndex[atom] : atom; }
    MD_HD Vec3 position(int atom) const { return xq[slotOf[atom]].xyz(); }

    /// `d` without the components along which the atom is frozen.
    MD_HD Vec3 freePart(int atom, Vec3 d) const {
        if (!anyFrozen) return d;
        const unsigned frozen = traits[atom].frozenAxes;
        return {(frozen & 1U) != 0 ? 0 : d.x, (frozen & 2U) != 0 ? 0 : d.y, (frozen & 4U) != 0 ? 0 : d.z};
    }
};

template <class T> MD_HD void addAtomically(T& target, T value) {
#ifdef __CUDA_ARCH__
    atomicAdd(&target, value);
#else
    std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

template <class T> MD_HD void raiseAtomically(T& target, T value) {
#ifdef __CUDA_ARCH__
    atomicMax(&target, value);
#else
    const std::atomic_ref shared(target);
    for (T seen = shared.load(); seen < value && !shared.compare_exchange_weak(seen, value);) {}
#endif
}

MD_HD void addAtomically(Float4& target, Vec3 force) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    atomicAdd(reinterpret_cast<float4*>(&target), make_float4(force.x, force.y, force.z, 0));
#else
    addAtomically(target.x, force.x);
    addAtomically(target.y, force.y);
    addAtomically(target.z, force.z);
#endif
}

} // namespace mdmini
