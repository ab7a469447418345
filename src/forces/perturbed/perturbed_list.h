// The list of the pairs that have a perturbed atom, and its search.
//
// Few atoms are perturbed, so each has several lanes, with a part of its neighbours each. A lane is an item of the
// search. What it lists does not depend on the others, so the lists are the same in every run. For the forces, several
// items may take turns at a lane's entries.
#pragma once

#include "forces/pairs/search.h"

namespace mdmini {

struct PerturbedList {
    /// An atom's lanes take turns at the columns around it, in so many teams. A team's lanes take turns at the slots.
    static constexpr int teams = 8;
    /// The plain lists count on the pairs that a cluster brings in from beyond their radius. So this list, and the
    /// halo, reach further by so many nm.
    static constexpr float margin = 0.1F;

    const PerturbedAtom* atoms;
    const int* indexOfAtom; // among those; -1 for any other
    int atomCount, teamSize;
    int itemsPerLane; // So many threads share the pairs that one lane has listed.
    int capacity;     // of a lane, in entries
    ListEntry* entries;
    int* sizes;

    MD_HD int lanesPerAtom() const { return teams * teamSize; }
    MD_HD int laneCount() const { return atomCount * lanesPerAtom(); }
    MD_HD int itemCount() const { return laneCount() * itemsPerLane; }
    MD_HD const PerturbedAtom& atomOf(int lane) const { return atoms[lane / lanesPerAtom()]; }
    MD_HD ListEntry& entry(int lane, int k) const { return entries[static_cast<std::size_t>(k) * laneCount() + lane]; }

    /// The room follows that of the plain lists, which hold half of a cluster's neighbours. So they grow together.
    static constexpr int roomPerPlain = 4, spareRoom = 8;
    int capacityFor(ListCapacity plain) const { return roomPerPlain * plain.others / lanesPerAtom() + spareRoom; }
};

/// Lists a lane's part of the atoms near its own. Excluded pairs are left to the table of perturbed terms.
struct FindPerturbedPairs {
    SearchInput in;
    PerturbedList list;

    MD_HD void operator()(int lane) const {
        const Particles& particles = in.particles;
        const int atom = list.atomOf(lane).atom, team = lane % list.lanesPerAtom() / list.teamSize;
        const float radius = in.lists.outerRadius + PerturbedList::margin;
        const bool searches = particles.slotOf[atom] < in.lists.paddingSlot && !particles.status->incident.happened();
        int size = 0, turn = 0;
        for (int shift = 0; shift < shiftCount && searches; ++shift) {
            const Vec3 centre = particles.position(atom) - particles.cell->shifts[shift].xyz();
            forEachColumn(centre, radius, (team + shift) % PerturbedList::teams, [&](int column) {
                ++turn;
                const Span slots =
                    in.grid.slotsBetween(column, centre.z - radius, centre.z + radius, particles.cell->box);
                for (int slot = slots.begin + (lane + turn) % list.teamSize; slot < slots.end; slot += list.teamSize) {
                    if (!(norm2(particles.xq[slot].xyz() - centre) < square(radius)) ||
                        !lists(atom, particles.atomOf[slot]))
                        continue;
                    if (size < list.capacity) list.entry(lane, size) = ListEntry::of(slot, shift);
                    ++size;
                }
            });
        }
        list.sizes[lane] = size <= list.capacity ? size : 0;
        if (size <= list.capacity) return;
        ListCapacity& needed = particles.status->capacityNeeded;
        raiseAtomically(needed.others, divideUp(size * list.lanesPerAtom(), PerturbedList::roomPerPlain));
        raiseAtomically(needed.mean, 1);
    }

private:
    /// Visits one team's share of the columns within the radius.
    template <class Visit> MD_HD void forEachColumn(Vec3 centre, float radius, int share, Visit visit) const {
        const ColumnWindow window = windowAround(in.grid, in.particles.cell->box, centre, centre, radius);
        for (int zone = 0; zone < in.grid.zones; ++zone)
            for (int k = share; k < window.count; k += PerturbedList::teams)
                visit(in.grid.firstColumn(Zone{zone}) + (window.firstX + k / window.countY) * in.grid.columnsY +
                      window.firstY + k % window.countY);
    }

    /// A rank needs the pairs with a home atom. Of two perturbed atoms, the one with the lower number lists the other.
    MD_HD bool lists(int atom, int other) const {
        const Particles& particles = in.particles;
        if (!particles.isHome(atom) && !particles.isHome(other)) return false;
        if (list.indexOfAtom[other] >= 0 && other <= atom) return false;
        return !in.exclusions.excludes(atom, other);
    }
};

} // namespace mdmini
