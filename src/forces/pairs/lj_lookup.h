// Brings Lennard-Jones factors from the table of types into the lanes of a register.
#pragma once

#include "device/cpu/pack.h"
#include "forces/pairs/pair_terms.h"

namespace mdmini::MD_SIMD_LEVEL {

using RowTypes = std::array<int, laneCount>;

/// An LjLookup finds the Lennard-Jones factors between one type and the atoms of a row.
class LjLookup {
public:
    MD_HD explicit LjLookup(const PairInput& in) : table_(in.ljTable), typeCount_(in.typeCount) {}

    /// Sets the one type.
    MD_HD void choose(int type) {
        withType_ = table_ + type * typeCount_;
        if (!picks()) return;
        for (int k = 0; k < typeCount_; ++k) {
            dispersion_[k] = withType_[k].dispersion;
            repulsion_[k] = withType_[k].repulsion;
        }
    }

    MD_HD LjFactors<Floats> find(const RowTypes& types) const {
#ifdef __AVX512F__
        if (picks()) return {pick(dispersion_, types), pick(repulsion_, types)};
#endif
        using TwoPairs = double __attribute__((vector_size(2 * sizeof(LjPair))));
        const auto twoFrom = [&](int first) MD_INLINED {
            return joinQuads([&](int lane) MD_INLINED {
                const int* two = &types[first + lane];
                return Quad(TwoPairs{load<double>(withType_ + two[0]), load<double>(withType_ + two[1])});
            });
        };
        const Floats low = twoFrom(0), high = twoFrom(2);
        return {shuffleQuads<0, 2, 4, 6>(low, high), shuffleQuads<1, 3, 5, 7>(low, high)};
    }

private:
    /// AVX-512 picks among 32 numbers in one instruction. Up to so many types, that is quicker than loading each.
    static constexpr int mostPicked = 128;
    using Numbers = std::array<float, mostPicked>;

    MD_HD bool picks() const { return laneCount == 16 && typeCount_ <= mostPicked; }

#ifdef __AVX512F__
    MD_HD Floats pick(const Numbers& numbers, const RowTypes& types) const {
        const auto wanted = load<Integers>(&types);
        const auto from = [&](int first) MD_INLINED {
            return Floats(_mm512_permutex2var_ps(load<Floats>(&numbers[first]), __m512i(wanted),
                                                 load<Floats>(&numbers[first + laneCount])));
        };
        Floats picked = from(0);
        for (int first = 2 * laneCount; first < typeCount_; first += 2 * laneCount)
            picked = wanted < first ? picked : from(first);
        return picked;
    }
#endif

    const LjPair *table_, *withType_ = nullptr;
    int typeCount_;
    alignas(Floats) Numbers dispersion_{}, repulsion_{};
};

} // namespace mdmini::MD_SIMD_LEVEL
