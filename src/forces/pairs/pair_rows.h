// Moves the data of a row in and out of registers. A row is as many consecutive list entries as a register has lanes.
#pragma once

#include "device/cpu/pack.h"
#include "forces/pairs/pair_terms.h"

namespace mdmini::MD_SIMD_LEVEL {

static_assert(PairLists::chunk % laneCount == 0, "a list must have room for its last row");

using Vectors = Vector<Floats>;

MD_HD Vectors inEveryLane(Vec3 v) { return {Pack(v.x).lanes, Pack(v.y).lanes, Pack(v.z).lanes}; }

/// RowSlots finds a row's atoms in arrays. It keeps four times each slot, from which a processor makes the address of
/// an int or of a Float4 without any further instruction.
struct RowSlots {
    MD_HD void set(const ListEntry* row) {
        const Integers fourfold = (load<Integers>(row) & (ListEntry::maxSlots - 1)) * 4;
        std::memcpy(offsets.data(), &fourfold, sizeof(fourfold));
        asm("" : "+m"(offsets)); // The compiler would pick them out of the register, which is slower than loading them.
    }

    template <class T> MD_HD T* in(T* array, int lane) const {
        using Quarter = std::array<char, sizeof(T) / 4>;
        return reinterpret_cast<T*>(reinterpret_cast<Quarter*>(array) + offsets[lane]);
    }

    alignas(Integers) std::array<unsigned, laneCount> offsets;
};

/// Returns the x, y, z and charge of the row's images, in one register each. Most rows have a single shift.
MD_HD std::array<Floats, 4> loadAtoms(const Particles& particles, const ListEntry* row, const RowSlots& slots) {
    const auto [x, y, z, charge] =
        gatherQuads([&](int lane) MD_INLINED { return load<Quad>(slots.in(particles.xq, lane)); });
    const auto& shifts = particles.cell->shifts;
    if (allOf((load<Integers>(row) ^ static_cast<int>(row->bits)) >> ListEntry::slotBits == 0)) {
        const Float4 shift = shifts[row->shift()];
        return {x + shift.x, y + shift.y, z + shift.z, charge};
    }
    const auto each = gatherQuads([&](int lane) MD_INLINED { return load<Quad>(&shifts[row[lane].shift()]); });
    return {x + each[0], y + each[1], z + each[2], charge};
}

/// Moves the entries of a row whose bits are set to `to`, and returns their number. It may overwrite a whole row there.
MD_HD int moveChosen(const ListEntry* row, unsigned chosen, ListEntry* to) {
    const int count = std::popcount(chosen);
#if defined(__AVX512F__)
    _mm512_storeu_si512(to, _mm512_maskz_compress_epi32(chosen, load<__m512i>(row)));
#elif defined(__AVX2__)
    static constexpr auto places = [] { // of the set bits of every byte
        std::array<std::array<std::uint8_t, laneCount>, 256> table{};
        for (unsigned byte = 0; byte < table.size(); ++byte)
            for (unsigned rest = byte, k = 0; rest != 0; rest &= rest - 1) table[byte][k++] = std::countr_zero(rest);
        return table;
    }();
    const __m256i picks = _mm256_cvtepu8_epi32(_mm_loadu_si64(&places[chosen]));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm256_permutevar8x32_epi32(load<__m256i>(row), picks));
#else
    for (; chosen != 0; chosen &= chosen - 1) *to++ = row[std::countr_zero(chosen)];
#endif
    return count;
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
MD_HD void addToRow(Float4* forces, const RowSlots& slots, const Vectors& f) {
    scatterSums(f.x, f.y, f.z, [&](int lane) MD_INLINED { return slots.in(forces, lane); });
}

/// Adds the sum of the forces in all lanes to `total`.
MD_HD void addAllLanes(Float4& total, const Vectors& f) {
    const auto [a, b, c, d] = transposeQuads(f.x, f.y, f.z, f.z);
    Quad sum{};
    splitQuads((a + b) + (c + d), [&](int /*lane*/, Quad part) MD_INLINED { sum += part; });
    addTo(total, sum);
}

} // namespace mdmini::MD_SIMD_LEVEL
