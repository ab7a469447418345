// These operations sort atoms into clusters. The brick is cut into columns along z; each column's atoms are sorted by
// height and taken eight at a time, so that a cluster is roughly a cube.
#pragma once

#include "atoms/particles.h"
#include "device/bins.h"
#include "model/list_plan.h"

namespace mdmini {

/// Returns the first index in `range` at which the ascending `values` reach `value`.
template <class T> MD_HD int lowerBound(const T* values, Span range, T value) {
    while (range.begin < range.end) {
        const int middle = range.begin + range.size() / 2;
        if (values[middle] < value) range.begin = middle + 1;
        else range.end = middle;
    }
    return range.begin;
}

/// Each zone has columns of its own, so the home atoms fill the first clusters. With a halo, a zone ends with a spare
/// column for the room that its atoms leave, so that it starts at a fixed slot.
enum class Zone { Home, Halo };

/// A ColumnGrid divides the brick into columns, and says which slots the sorted atoms of each column take.
struct ColumnGrid {
    static constexpr int heightBits = 11, heights = 1 << heightBits;

    int columnsX, columnsY, zones;
    Bins bins;            // Each has a stretch of one column.
    unsigned* sortedKeys; // column, then height

    MD_HD int columnsPerZone() const { return columnsX * columnsY + (zones > 1 ? 1 : 0); }
    MD_HD int firstColumn(Zone zone) const { return static_cast<int>(zone) * columnsPerZone(); }
    MD_HD int columnCount() const { return zones * columnsPerZone(); }

    MD_HD static unsigned key(int column, float z, const Box& box) {
        return static_cast<unsigned>(column) * heights + clampedIndex(z * box.inverse.z.z * heights, heights);
    }
    MD_HD int columnAt(Vec3 x, const Box& box) const {
        return clampedIndex(x.x * box.inverse.x.x * static_cast<float>(columnsX), columnsX) * columnsY +
               clampedIndex(x.y * box.inverse.y.y * static_cast<float>(columnsY), columnsY);
    }

    /// Returns where a column starts among the sorted atoms.
    MD_HD int startOf(int column) const { return bins.starts[static_cast<unsigned>(column) * heights >> bins.shift]; }
    /// Every column starts a cluster. Leaving it one cluster of slack makes that possible without a prefix sum.
    MD_HD int slotOf(int column, int sortedIndex) const {
        return roundUp(startOf(column), clusterSize) + clusterSize * column + sortedIndex - startOf(column);
    }
    /// Returns the slots of a column that may lie between two heights.
    MD_HD Span slotsBetween(int column, float low, float high, const Box& box) const {
        const unsigned first = key(column, low, box), last = key(column, high, box);
        const int begin = lowerBound(sortedKeys, bins.binOf(first), first);
        const int end = lowerBound(sortedKeys, bins.binOf(last), last + 1);
        return {slotOf(column, begin), slotOf(column, end)};
    }
    /// Returns the slots that so many zones take, with this room for atoms.
    int slotCount(int zoneCount, int room) const {
        return roundUp(room, clusterSize) + clusterSize * zoneCount * columnsPerZone();
    }
};

/// These are the atoms that a sort gives slots to.
struct Unsorted {
    Items home, halo;
    Float4* xq;
    const int* placeOf; // of each atom in `xq`; null if that is in atom order

    /// The items of a sort are the rooms of both zones.
    MD_HD Zone zoneOf(int item) const { return item < home.room ? Zone::Home : Zone::Halo; }
    /// Returns -1 for room that no atom takes.
    MD_HD int atomOf(int item) const {
        const Items own = item < home.room ? home : halo;
        const int place = item < home.room ? item : item - home.room;
        return place < own.size() ? own[place] : -1;
    }
    MD_HD Float4& of(int atom) const { return xq[placeOf != nullptr ? placeOf[atom] : atom]; }
};

/// Wraps an atom into the brick and gives it its sort key.
struct KeyAtoms {
    Particles particles;
    ColumnGrid grid;
    Unsorted unsorted;

    MD_HD void operator()(int item) const {
        const int atom = unsorted.atomOf(item), firstColumn = grid.firstColumn(unsorted.zoneOf(item));
        const Box& box = particles.cell->box;
        if (atom < 0) {
            const int spareColumn = firstColumn + grid.columnsPerZone() - 1;
            // Additions to a single bin would queue up.
            return grid.bins.enter(item, ColumnGrid::key(spareColumn, 0, box) + item % ColumnGrid::heights);
        }
        Float4& xq = unsorted.of(atom);
        const Vec3 x = particles.cell->wrap(xq.xyz());
        if (!(norm2(xq.xyz()) < square(farAway / 2))) particles.flag(Trouble::Runaway, 0, atom, HUGE_VALF);
        if (!particles.status->incident.happened()) xq = pack(x, xq.w);
        grid.bins.enter(item, ColumnGrid::key(firstColumn + grid.columnAt(x, box), x.z, box));
    }
};

/// Turns a slot into padding, which is out of every atom's reach.
struct ClearSlots {
    Particles particles;
    int paddingType;

    MD_HD void operator()(int slot) const {
        particles.xq[slot] = {-farAway, -farAway, -farAway, 0};
        particles.f[slot] = {};
        particles.type[slot] = paddingType;
        particles.atomOf[slot] = -1;
    }
};

/// Puts a member of the bins into its slot.
struct FillSlots {
    Particles particles;
    ColumnGrid grid;
    Unsorted unsorted;
    const int* typeOfAtom;

    MD_HD void operator()(int member) const {
        const int item = grid.bins.members[member], atom = unsorted.atomOf(item);
        if (atom < 0) return;
        // After an incident no list is made, and all atoms may be in one bin, which would take long to put in order.
        const int index = particles.status->incident.happened() ? member : grid.bins.rankOf(item);
        const unsigned key = grid.sortedKeys[index] = grid.bins.keys[item];
        const int slot = grid.slotOf(static_cast<int>(key / ColumnGrid::heights), index);
        particles.xq[slot] = unsorted.of(atom);
        particles.type[slot] = typeOfAtom[atom];
        particles.atomOf[slot] = atom;
        particles.slotOf[atom] = slot;
    }
};

} // namespace mdmini
