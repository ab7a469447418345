// These operations find the atoms that have left a domain.
#pragma once

#include "atoms/boundaries.h"
#include "atoms/copies.h"
#include "atoms/send_lists.h"

namespace mdmini {

/// Makes a saved atom a home atom, with its place in the snapshot as its slot.
struct StageSavedAtoms {
    Particles particles;
    AtomCopies saved;

    MD_HD void operator()(int place) const {
        const int atom = saved.atoms[place];
        particles.slotOf[atom] = place;
        particles.xq[place] = saved.xq[place];
        particles.v[atom] = saved.v[place];
    }
};

/// Lists an atom for the rank that now has its update group, unless that is this one.
struct ListEmigrants {
    GroupPlaces groups;
    Boundaries boundaries;
    int self;
    SendLists lists;

    MD_HD void operator()(int atom) const {
        if (const int domain = boundaries.pieceAt(groups.fractionsOf(atom)); domain != self) lists.add(domain, atom);
    }
};

} // namespace mdmini
