// Moves the data of a row in and out of registers. A row is as many consecutive list entries as a register has lanes.
#pragma once

#include "device/cpu/pack.h"
#include "forces/pairs/pair_terms.h"

namespace mdmini::MD_SIMD_LEVEL {

static_assert(PairLists::chunk % laneCount == 0, "a list must have room for its last row");

using Vectors = Vector<Floats>;
using RowTypes = std::array<int, laneCount>;

MD_HD Vectors inEveryLane(Vec3 v) { return {Pack(v.x).lanes, Pack(v.y).lanes, Pack(v.z).lanes}; }

/// Returns the x, y, z and charge of the row's images, in one register each.
MD_HD std::array<Floats, 4> loadAtoms(const Particles& particles, const ListEntry* row) {
    return gatherQuads([&](int lane) MD_INLINED {
        return load<Quad>(particles.xq + row[lane].slot()) + load<Quad>(&particles.cell->shifts[row[lane].shift()]);
    });
}

/// Gathers the row's Lennard-Jones factors from `withType`, which is the line of the table for the cluster's atom.
MD_HD LjFactors<Floats> loadFactors(const LjPair* withType, const RowTypes& types) {
    using TwoPairs = double __attribute__((vector_size(2 * sizeof(LjPair))));
    const auto twoFrom = [&](int first) MD_INLINED {
        return joinQuads([&](int lane) MD_INLINED {
            const int* two = &types[first + lane];
            return Quad(TwoPairs{load<double>(withType + two[0]), load<double>(withType + two[1])});
        });
    };
    const Floats low = twoFrom(0), high = twoFrom(2);
    return {shuffleQuads<0, 2, 4, 6>(low, high), shuffleQuads<1, 3, 5, 7>(low, high)};
}

/// A PairMask in each lane.
struct RowMasks {
    /// Loads a row's masks. Only the first `count` entries have one, and the other lanes get an empty mask.
    MD_HD static RowMasks of(const PairMask* masks, int count) {
        using Shorts = std::uint16_t __attribute__((vector_size(sizeof(PairMask) * laneCount)));
        Integers lanes{};
        MD_UNROLL
        for (int lane = 0; lane < laneCount; ++lane) lanes[lane] = lane;
        return {__builtin_convertvector(load<Shorts>(masks), Integers) & (lanes < count)};
    }

    MD_HD LaneMask included(int i) const { return (bits & static_cast<int>(PairMask::excludedBit(i))) == 0; }
    MD_HD LaneMask computed(int i) const { return included(clusterSize + i); }

    Integers bits;
};

/// Adds each lane's force to that of the atom which the lane lists.
MD_HD void addToRow(Float4* forces, const ListEntry* row, const Vectors& f) {
    scatterSums(f.x, f.y, f.z, [&](int lane) MD_INLINED { return forces + row[lane].slot(); });
}

/// Adds the sum of the forces in all lanes to `total`.
MD_HD void addAllLanes(Float4& total, const Vectors& f) {
    const auto [a, b, c, d] = transposeQuads(f.x, f.y, f.z, f.z);
    Quad sum{};
    splitQuads((a + b) + (c + d), [&](int /*lane*/, Quad part) MD_INLINED { sum += part; });
    addTo(total, sum);
}

} // namespace mdmini::MD_SIMD_LEVEL
