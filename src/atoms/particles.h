// This file has the per-atom arrays as kernels see them.
//
// Atoms have two orders. Velocities, and all that the topology gives, are in atom order and never move.
// Positions and forces are in slot order: clusters of eight neighbours, made anew by every search.
#pragma once

#include "atoms/status.h"
#include "model/atom_table.h"
#include "physics/box.h"

namespace mdmini {

/// Particles points to the arrays of one domain on its device. It owns nothing, and kernels take it by value.
struct Particles {
    int count; // of home atoms, which come first; the others are the halo

    // These are in slot order.
    Float4* xq;         // position and charge
    Float4* f;          // every force term adds here; the update clears it
    ExactForce* exactF; // with -reprod, takes their place where several threads add to one slot; else null
    int* type;
    int* atomOf; // -1 for padding

    // These are in atom order.
    int* slotOf;
    Float4* v; // velocity and inverse mass; in a minimisation, force and 1
    const float* mass;
    const AtomTraits* traits;
    const int* globalIndex; // null on a single rank
    bool anyFrozen;

    Cell* cell;
    Status* status;
    const std::int64_t* batchStart;

    /// Returns the atom's number in the whole system.
    MD_HD int numberOf(int atom) const { return globalIndex != nullptr ? globalIndex[atom] : atom; }
    MD_HD Vec3 position(int atom) const { return xq[slotOf[atom]].xyz(); }

    /// Without `MayBeExact`, the run must not have -reprod. `Coarse` allows `ExactForce::addCoarsely`.
    template <bool MayBeExact = true, bool Coarse = false> MD_HD void addForce(int slot, Vec3 force) const {
        if (!MayBeExact || exactF == nullptr || !(norm2(force) < square(ExactForce::largest)))
            addAtomically(f[slot], force);
        else if (Coarse) exactF[slot].addCoarsely(force);
        else exactF[slot].add(force);
    }

    /// Records an incident. `offset` is that of the step in its batch, and `distance` how far the atom moved.
    MD_HD void flag(Trouble kind, int offset, int atom, float distance) const {
        status->incident.flag(kind, *batchStart + offset, volume(cell->bounds()), numberOf(atom), distance);
    }

    /// Returns `d` without the components along which the atom is frozen.
    MD_HD Vec3 freePart(int atom, Vec3 d) const {
        if (!anyFrozen) return d;
        const unsigned frozen = traits[atom].frozenAxes;
        return {(frozen & 1U) != 0 ? 0 : d.x, (frozen & 2U) != 0 ? 0 : d.y, (frozen & 4U) != 0 ? 0 : d.z};
    }
    // These two add to an atom's position and velocity, where it is not frozen.
    MD_HD void displace(int atom, Vec3 by) const {
        Float4& own = xq[slotOf[atom]];
        own = pack(own.xyz() + freePart(atom, by), own.w);
    }
    MD_HD void accelerate(int atom, Vec3 by) const { v[atom] = pack(v[atom].xyz() + freePart(atom, by), v[atom].w); }
};

} // namespace mdmini
