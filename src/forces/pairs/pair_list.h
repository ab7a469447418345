// Defines the pair lists, which hold for each cluster the single atoms near it. Each pair is in one list only.
//
// An entry is a slot and a periodic shift. A list has three sections, so that the pair kernel can use a
// leaner loop for each: atoms that need a mask, atoms with Lennard-Jones, and atoms with only a charge.
#pragma once

#include "atoms/clusters.h"

namespace mdmini {

/// One listed atom: its slot in the low bits, and the index of its periodic shift in the high bits.
struct ListEntry {
    static constexpr unsigned slotBits = 26;
    static constexpr int maxSlots = 1 << slotBits;

    unsigned bits;

    MD_HD static ListEntry of(int slot, int shift) {
        return {static_cast<unsigned>(shift) << slotBits | static_cast<unsigned>(slot)};
    }
    MD_HD int slot() const { return plainIndex(static_cast<int>(bits % maxSlots)); }
    MD_HD int shift() const { return static_cast<int>(bits >> slotBits); }

    /// Returns the position of the listed image of the atom, and its charge.
    MD_HD Float4 image(const Particles& particles) const {
        const Float4 xq = particles.xq[slot()], offset = particles.cell->shifts[shift()];
        return pack(xq.xyz() + offset.xyz(), xq.w);
    }
};

/// Two bits for each atom of the cluster: the low byte marks excluded pairs, and the high byte pairs to skip. An
/// excluded pair is still computed, for its long-range correction.
struct PairMask {
    std::uint16_t bits;

    MD_HD static PairMask none() { return {0}; }
    MD_HD static unsigned excludedBit(int i) { return 1U << static_cast<unsigned>(i); }
    /// Returns the bits that skip the atoms from `i` on. Within one cluster, each pair would otherwise come up twice
    /// and each atom meet itself.
    MD_HD static unsigned skippedFrom(int i) { return excludedBit(2 * clusterSize) - excludedBit(clusterSize + i); }
    MD_HD bool included(int i) const { return (bits & excludedBit(i)) == 0; }
    MD_HD bool computed(int i) const { return (bits & excludedBit(clusterSize + i)) == 0; }
};

enum class Section { Masked, WithLj, ChargeOnly, OutOfReach };

/// The lengths of a list's sections.
struct alignas(16) SectionSizes {
    int masked, withLj, chargeOnly;
    MD_HD int others() const { return withLj + chargeOnly; }
    MD_HD int total() const { return masked + others(); }
};

/// This says where an outer list is in its pool, in chunks, and how many entries without a mask it has room for.
struct alignas(8) OuterBlock {
    unsigned start;
    int otherRoom;
};

/// An outer list starts with the masked entries. In the rest of its room, those with Lennard-Jones fill from the front,
/// and the others from the back.
struct OuterList {
    ListEntry* entries;
    PairMask* masks;
    int maskedRoom, otherRoom;

    /// Returns the place of a section's k-th entry.
    MD_HD ListEntry* at(Section section, int k) const {
        if (section == Section::Masked) return entries + k;
        return entries + maskedRoom + (section == Section::WithLj ? k : otherRoom - 1 - k);
    }
    /// Returns the k-th entry, counted through the sections.
    MD_HD ListEntry entry(SectionSizes sizes, int k) const {
        if (k < sizes.masked) return entries[k];
        k -= sizes.masked;
        return *(k < sizes.withLj ? at(Section::WithLj, k) : at(Section::ChargeOnly, k - sizes.withLj));
    }
    /// Writes an entry, or drops it if there is no room.
    MD_HD void store(Section section, int k, ListEntry entry, PairMask mask) const {
        if (k >= (section == Section::Masked ? maskedRoom : otherRoom)) return;
        *at(section, k) = entry;
        if (section == Section::Masked) masks[k] = mask;
    }
};

/// The outer lists, which a search writes, and the inner lists, which pruning makes from them. Each kind has a pool. An
/// outer list takes the usual room, so that it can be written before its length is known. A few need more, such as
/// those of the long clusters at the edge of a domain, and are made again. That length bounds the inner list's, which
/// takes just so much. So pruning cannot overflow.
struct PairLists {
    /// Inner lists are padded to whole chunks, and all room is a multiple of it.
    static constexpr int chunk = 32;

    /// Only home atoms are listed. A home cluster lists half of its neighbours, and a cluster of the halo all of them.
    int clusterCount, homeClusters;
    int pooledClusters; // The pools have the mean room for so many.
    int maskedCapacity, otherCapacity;
    float outerRadius, innerRadius;
    float outerCoulombRadius, innerCoulombRadius; // These may be shorter, and serve pairs without Lennard-Jones.
    int paddingSlot;
    const std::uint8_t* typeHasLj;
    ListEntry* outer;
    OuterBlock* outerBlocks;
    SectionSizes* outerSizes;
    PairMask* masks;
    /// An inner list has the three sections with no gaps. Pruning keeps every masked entry, so the same masks apply.
    ListEntry* inner;
    SectionSizes* innerSizes;
    /// These count chunks: the sizes of the pools, where each inner list starts, and how much has been asked for.
    unsigned outerPool, innerPool;
    unsigned *innerStart, *outerTaken, *innerTaken;

    /// Returns an entry that is far from every cluster, and has neither charge nor Lennard-Jones.
    MD_HD ListEntry padding() const { return ListEntry::of(paddingSlot, farShift); }
    /// The rank that owns a halo atom computes its pairs too, so each counts half of their energy and virial.
    MD_HD float countedShare(int cluster) const { return cluster < homeClusters ? 1 : 0.5F; }
    MD_HD ListEntry* innerOf(int cluster) const { return inner + std::size_t{innerStart[cluster]} * chunk; }
    MD_HD PairMask* masksOf(int cluster) const { return masks + static_cast<std::size_t>(cluster) * maskedCapacity; }

    MD_HD OuterList outerOf(int cluster) const { return listIn(outerBlocks[cluster], cluster); }

    /// Returns the room with which a cluster's search starts. Most lists of the halo are short.
    MD_HD int usualRoom(int cluster) const { return cluster < homeClusters ? otherCapacity : otherCapacity / 2; }
    MD_HD OuterBlock takeOuter(int room) const {
        const int rounded = roundUp(room, chunk);
        return {addAtomically(*outerTaken, static_cast<unsigned>((maskedCapacity + rounded) / chunk)), rounded};
    }
    /// A block beyond the pool gives a list without room.
    MD_HD OuterList listIn(OuterBlock block, int cluster) const {
        if (endOf(block) > outerPool) return {outer, masks, 0, 0};
        return {outer + std::size_t{block.start} * chunk, masksOf(cluster), maskedCapacity, block.otherRoom};
    }

    /// Gives the inner list its room. A list that the pools cannot serve, or with too many masks, is left empty. The
    /// host then enlarges the lists, and repeats the steps since the search.
    MD_HD void finish(int cluster, OuterBlock block, SectionSizes sizes, Status& status) const {
        const auto chunks = static_cast<unsigned>(divideUp(sizes.total(), chunk));
        const unsigned start = addAtomically(*innerTaken, chunks);
        const std::int64_t end = std::int64_t{start} + chunks;
        const bool fits = sizes.masked <= maskedCapacity && endOf(block) <= outerPool && end <= innerPool;
        outerBlocks[cluster] = block;
        outerSizes[cluster] = fits ? sizes : SectionSizes{};
        innerStart[cluster] = fits && chunks > 0 ? start : 0;
        if (fits) return;
        const auto meanOf = [&](std::int64_t taken) { return static_cast<int>(taken * chunk / pooledClusters) + 1; };
        raiseAtomically(status.capacityNeeded.masked, sizes.masked);
        raiseAtomically(status.capacityNeeded.spare, meanOf(endOf(block)) - maskedCapacity - otherCapacity);
        raiseAtomically(status.capacityNeeded.mean, meanOf(end));
    }

    MD_HD std::int64_t endOf(OuterBlock block) const {
        return std::int64_t{block.start} + (maskedCapacity + block.otherRoom) / chunk;
    }
};

/// The operation that empties the pools. It must run once before each search.
struct ClearListPool {
    PairLists lists;

    MD_HD void operator()(int /*item*/) const { *lists.outerTaken = *lists.innerTaken = 0; }
};

/// This finds how near a point is to any atom of a cluster, in three multiply-adds an atom.
class ClusterProbe {
public:
    MD_HD ClusterProbe(const Particles& particles, int cluster) : origin_(particles.xq[cluster * clusterSize].xyz()) {
        MD_UNROLL
        for (int i = 1; i < clusterSize; ++i) {
            const Vec3 r = particles.xq[cluster * clusterSize + i].xyz() - origin_;
            x_[i] = -2 * r.x;
            y_[i] = -2 * r.y;
            z_[i] = -2 * r.z;
            r2_[i] = norm2(r);
        }
    }

    /// Returns the squared distance to the nearest atom. `Real` may be a SIMD pack.
    template <class Real> MD_HD Real nearest2(Vector<Real> point) const {
        const Vector<Real> p = point - origin_.as<Real>();
        Real nearest = r2_[0];
#ifndef __CUDACC__
        if constexpr (std::is_same_v<Real, float>) { // A single point has the atoms in the lanes.
#pragma omp simd reduction(min : nearest)
            for (int i = 0; i < clusterSize; ++i) nearest = lesser(nearest, excess(i, p));
            return nearest + norm2(p);
        }
#endif
        MD_UNROLL
        for (int i = 1; i < clusterSize; ++i) nearest = lesser(nearest, excess(i, p));
        return nearest + norm2(p);
    }

    /// From now on, the atoms whose bits are set in `chosen` count as farther off by `extra`, in nm^2.
    MD_HD void handicap(unsigned chosen, float extra) {
        MD_UNROLL
        for (unsigned i = 0; i < clusterSize; ++i)
            if ((chosen >> i & 1U) != 0) r2_[i] += extra;
    }

private:
    /// Returns |p - r|^2 - |p|^2 for atom i at r. Both points are relative to the cluster's first atom.
    template <class Real> MD_HD Real excess(int i, Vector<Real> p) const {
        return x_[i] * p.x + (y_[i] * p.y + (z_[i] * p.z + r2_[i]));
    }

    Vec3 origin_;
    std::array<float, clusterSize> x_{}, y_{}, z_{}, r2_{};
};

} // namespace mdmini
