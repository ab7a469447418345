// Brings Lennard-Jones factors from the table of types into the lanes of a register.
#pragma once

#include <vector>

#include "device/cpu/pack.h"
#include "forces/pairs/pair_terms.h"

namespace mdmini::MD_SIMD_LEVEL {

using RowTypes = std::array<int, laneCount>;

/// An LjLookup finds the Lennard-Jones factors between one type and the atoms of a row.
class LjLookup {
public:
    explicit LjLookup(const PairInput& in) : table_(in.ljTable), typeCount_(in.typeCount) {
        if (laneCount < 16 || typeCount_ > mostPicked) return;
        lines_.resize(typeCount_);
        for (int k = 0; k < square(typeCount_); ++k) {
            lines_[k / typeCount_].dispersion[k % typeCount_] = table_[k].dispersion;
            lines_[k / typeCount_].repulsion[k % typeCount_] = table_[k].repulsion;
        }
    }

    MD_HD LjFactors<Floats> find(int type, const RowTypes& types) const {
#ifdef __AVX512F__
        if (!lines_.empty()) return {pick(lines_[type].dispersion, types), pick(lines_[type].repulsion, types)};
#endif
        using TwoPairs = double __attribute__((vector_size(2 * sizeof(LjPair))));
        const LjPair* withType = table_ + type * typeCount_;
        const auto twoFrom = [&](int first) MD_INLINED {
            return joinQuads([&](int lane) MD_INLINED {
                const int* two = &types[first + lane];
                return Quad(TwoPairs{load<double>(withType + two[0]), load<double>(withType + two[1])});
            });
        };
        const Floats low = twoFrom(0), high = twoFrom(2);
        return {shuffleQuads<0, 2, 4, 6>(low, high), shuffleQuads<1, 3, 5, 7>(low, high)};
    }

private:
    /// AVX-512 picks among 32 numbers in one instruction. Up to so many types, that is quicker than loading each.
    static constexpr int mostPicked = 128;
    using Numbers = std::array<float, mostPicked>;
    struct alignas(Floats) Line {
        Numbers dispersion, repulsion;
    };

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

    const LjPair* table_;
    int typeCount_;
    std::vector<Line> lines_;
};

} // namespace mdmini::MD_SIMD_LEVEL
