// This file has the per-atom arrays as kernels see them.
//
// Atoms have two orders. Velocities, and all that the topology gives, are in atom order and never move. Every rank has
// these for the whole system. Positions and forces are in slot order: clusters of eight neighbours, made anew by every
// search. A rank has slots for its home atoms, which it moves, and then for its halo of other ranks' atoms.
#pragma once

#include <limits>

#include "atoms/status.h"
#include "device/items.h"
#include "model/atom_table.h"
#include "physics/box.h"

namespace mdmini {

/// Particles points to the arrays of one domain on its device. It owns nothing, and kernels take it by value.
struct Particles {
    /// This is the slot of an atom that the rank does not have.
    static constexpr int absent = std::numeric_limits<int>::max();

    Items home;    // the home atoms, ascending
    int homeSlots; // They are in so many slots, which come first.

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
    bool anyFrozen;

    Cell* cell;
    Status* status;
    const std::int64_t* batchStart;

    MD_HD bool isHome(int atom) const { return slotOf[atom] < homeSlots; }
    /// This holds on just one rank, which can add what all ranks know to the sums.
    MD_HD bool leads() const { return isHome(0); }
    /// Tells whether this rank is the only one.
    bool areAll() const { return home.count == nullptr; }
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
        status->incident.flag(kind, *batchStart + offset, volume(cell->bounds()), atom, distance);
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
