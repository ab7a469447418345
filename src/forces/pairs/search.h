// Finds a cluster's neighbours. A back end loops over the periodic shifts, their columns and each column's slots.
#pragma once

#include "forces/pairs/exclusions.h"
#include "forces/pairs/pair_list.h"

namespace mdmini {

/// The arrays that a search reads, and the lists that it writes.
struct SearchInput {
    Particles particles;
    ColumnGrid grid;
    PairLists lists;
    Exclusions exclusions;

    /// After an incident every cluster counts as empty, since in a collapsed box every atom would be near every other.
    MD_HD bool isEmpty(int cluster) const {
        return particles.atomOf[cluster * clusterSize] < 0 || particles.status->incident.happened();
    }

    /// Makes a cluster's outer list, a second time if the usual room is too little. `takeRoom(entries)` returns a block
    /// of the pool, and `fill(list)` the lengths that the sections need. Of several threads, one is the leader.
    template <class TakeRoom, class Fill>
    MD_HD void makeList(int cluster, bool isLeader, TakeRoom takeRoom, Fill fill) const {
        OuterBlock block{};
        SectionSizes sizes{};
        for (int room = isEmpty(cluster) ? 0 : lists.usualRoom(cluster); room > block.otherRoom;
             room = sizes.others()) {
            block = takeRoom(room);
            sizes = fill(lists.listIn(block, cluster));
        }
        if (isLeader) lists.finish(cluster, block, sizes, *particles.status);
    }
};

/// The columns that may hold neighbours through one shift.
struct ColumnWindow {
    Vec3 low, high; // the cluster's bounds, moved against the shift
    int firstX, firstY, countY, count;
};

/// Returns the columns within `radius` of these bounds. The count is zero if there are none.
MD_HD ColumnWindow windowAround(const ColumnGrid& grid, const Box& box, Vec3 low, Vec3 high, float radius) {
    const Vec3 margin{radius, radius, radius}, from = low - margin, to = high + margin, edge = diagonalOf(box.vectors);
    if (!(from.x < edge.x && from.y < edge.y && from.z < edge.z && to.x > 0 && to.y > 0 && to.z > 0)) return {};
    const int rows = grid.columnsY, first = grid.columnAt(from, box), last = grid.columnAt(to, box);
    const int countY = last % rows - first % rows + 1;
    return {low, high, first / rows, first % rows, countY, (last / rows - first / rows + 1) * countY};
}

/// A Candidate is what the search needs of a slot.
struct Candidate {
    MD_HD Candidate(const Particles& particles, int index)
        : slot(index), atom(particles.atomOf[index]), type(particles.type[index]),
          x(Float4(particles.xq[index]).xyz()) {}

    int slot, atom, type;
    Vec3 x;
};

/// The section of a list that an atom belongs in, and its mask.
struct ListPlace {
    Section section;
    PairMask mask;
};

/// The search around one cluster. It narrows from a `window` of columns to `candidates`, which it can `classify`.
class Neighbourhood {
public:
    /// The cluster must not be empty.
    MD_HD Neighbourhood(const SearchInput& in, int cluster)
        : in_(in), cluster_(cluster), probe_(in.particles, cluster), low_(in.particles.xq[cluster * clusterSize].xyz()),
          high_(low_), column_(cluster < in.lists.homeClusters ? in.grid.columnAt(low_, box()) : -1) {
        if (column_ >= 0)
            ownColumn_ = {in.grid.slotOf(column_, in.grid.startOf(column_)),
                          in.grid.slotOf(column_, in.grid.startOf(column_ + 1))};
        MD_UNROLL
        for (int i = 0; i < clusterSize; ++i) {
            const int atom = atomAt(i);
            excludedIds_[i] = {0, 0};
            if (atom < 0) continue;
            excludedIds_[i] = in.exclusions.boundsOf(atom);
            const Vec3 x = in.particles.xq[cluster * clusterSize + i].xyz();
            low_ = lowerCorner(low_, x);
            high_ = upperCorner(high_, x);
        }
    }

    /// Returns the columns within the list radius through this shift.
    MD_HD ColumnWindow window(int shift) const {
        const Vec3 offset = in_.particles.cell->shifts[shift].xyz();
        return windowAround(in_.grid, box(), low_ - offset, high_ - offset, radius());
    }

    /// Returns the slots of the window's k-th column that may be within the list radius.
    MD_HD Span candidates(const ColumnWindow& window, int k) const {
        const ColumnGrid& grid = in_.grid;
        const int x = window.firstX + k / window.countY, y = window.firstY + k % window.countY,
                  column = x * grid.columnsY + y;
        if (column_ >= 0 && !owns(column_, column)) return {};
        const auto gap = [](float low, float high, int index, float width) {
            return std::max(
                std::max(static_cast<float>(index) * width - high, low - static_cast<float>(index + 1) * width), 0.F);
        };
        const float spare =
            square(radius()) -
            square(gap(window.low.x, window.high.x, x, box().vectors.x.x / static_cast<float>(grid.columnsX))) -
            square(gap(window.low.y, window.high.y, y, box().vectors.y.y / static_cast<float>(grid.columnsY)));
        if (!(spare > 0)) return {};
        const float reach = std::sqrt(spare);
        return grid.slotsBetween(column, window.low.z - reach, window.high.z + reach, box());
    }

    /// Decides whether, and in which section, the cluster lists a slot that it sees through the shift `offset`.
    MD_HD ListPlace classify(const Candidate& candidate, Vec3 offset) const {
        const int slot = candidate.slot, atom = candidate.atom;
        const bool hasLj = in_.lists.typeHasLj[candidate.type] != 0;
        const bool listedThere = ownColumn_.contains(slot) && !owns(cluster_, slot / clusterSize);
        const float distance2 = probe_.nearest2(candidate.x + offset);
        if (!(distance2 < square(radius())) || listedThere) return {Section::OutOfReach, {}};

        bool mayBeExcluded = false;
        MD_UNROLL
        for (const Span ids : excludedIds_) mayBeExcluded |= ids.contains(atom);
        const PairMask mask = mayBeExcluded ? maskFor(slot, atom) : PairMask::none();
        if (mask.bits != 0) return {Section::Masked, mask};
        if (hasLj) return {Section::WithLj, mask};
        return {distance2 < square(in_.lists.outerCoulombRadius) ? Section::ChargeOnly : Section::OutOfReach, mask};
    }

private:
    /// Decides which of two columns, or of two clusters in one column, lists their pairs. The alternation gives every
    /// cluster about half of its neighbours, in any box.
    MD_HD static bool owns(int mine, int other) { return mine == other || (mine < other) == ((mine + other) % 2 == 1); }

    MD_HD const Box& box() const { return in_.particles.cell->box; }
    MD_HD float radius() const { return in_.lists.outerRadius; }
    MD_HD int atomAt(int i) const { return in_.particles.atomOf[cluster_ * clusterSize + i]; }

    MD_HD PairMask maskFor(int slot, int atom) const {
        unsigned bits = 0;
        MD_UNROLL
        for (int i = 0; i < clusterSize; ++i)
            if (excludedIds_[i].contains(atom) && in_.exclusions.excludes(atomAt(i), atom))
                bits |= PairMask::excludedBit(i);
        if (slot / clusterSize == cluster_) bits |= PairMask::skippedFrom(slot % clusterSize);
        return {static_cast<std::uint16_t>(bits)};
    }

    const SearchInput& in_;
    int cluster_;
    ClusterProbe probe_;
    Vec3 low_, high_;
    int column_;                                  // -1 in the halo
    Span ownColumn_{};                            // its slots
    std::array<Span, clusterSize> excludedIds_{}; // a quick test before the exact one
};

} // namespace mdmini
