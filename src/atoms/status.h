// This file has what kernels flag for the host: blow-ups, failed constraints and overflows.
#pragma once

#include <bit>
#include <cstdint>

#include "base/atomics.h"

namespace mdmini {

/// Packs a size, which must not be negative, and an atom into one word, so that an atomic maximum finds the largest.
MD_HD unsigned long long rankAtom(float size, int atom) {
    return static_cast<unsigned long long>(std::bit_cast<std::uint32_t>(size)) << 32U | static_cast<unsigned>(atom);
}
MD_HD float rankedSize(unsigned long long ranked) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(ranked >> 32U));
}
MD_HD int rankedAtom(unsigned long long ranked) { return static_cast<int>(ranked & 0xFFFFFFFFU); }

/// These are the ways to blow up. Of several on one step, the last in this list counts: it explains the others.
/// A bond beyond its table is flagged at the first step of its batch, since bonded kernels do not know their own.
enum class Trouble { None, LeftPatch, Constraints, Runaway, BeyondTable, Box };

/// An Incident is the first step on which the system was no longer sound. Later ones tell nothing, since the mesh
/// passes one atom's NaN on to all. From then on, the state saved at the last search is left alone.
struct Incident {
    static constexpr long long horizon = 1LL << 62U;

    long long earliness; // the horizon less the step; 0 while all is well
    int trouble;
    unsigned volumeBits;
    unsigned long long worst; // the atom that moved farthest, by `rankAtom`

    MD_HD bool happened() const { return earliness != 0; }
    std::int64_t step() const { return horizon - earliness; }

    /// Steps must be flagged in order. `distance` is in nm.
    MD_HD void flag(Trouble kind, std::int64_t atStep, float boxVolume, int atom, float distance) {
        if (raiseAtomically(earliness, horizon - atStep) > horizon - atStep) return;
        MD_TRACE("kernel: trouble %d at step %lld, atom %d\n", static_cast<int>(kind), static_cast<long long>(atStep),
                 atom + 1);
        raiseAtomically(trouble, static_cast<int>(kind));
        raiseAtomically(volumeBits, std::bit_cast<unsigned>(boxVolume));
        raiseAtomically(worst, rankAtom(distance < HUGE_VALF ? distance : HUGE_VALF, atom));
    }
};

/// This is the room, in entries, for the two parts of an outer pair list, the mean room of an inner one, and the mean
/// room that is kept for outer lists that are longer.
struct ListCapacity {
    int masked, others, mean, spare;
};

/// Mishaps are the events since the start that a run survives, but that the user must hear of.
struct Mishaps {
    unsigned long long constraintFailures;
    unsigned long long lastFailure; // an atom of the failed constraint, by `rankAtom` with the number of the failure
    unsigned long long farPair;     // the atoms of a listed pair that mdrun would skip, in the two halves; 0 if none

    /// Counts a failure, and returns how many there were before.
    MD_HD unsigned long long countFailure(int atom) {
        const unsigned long long before = addAtomically(constraintFailures, 1ULL);
        raiseAtomically(lastFailure, rankAtom(static_cast<float>(before), atom));
        return before;
    }
    MD_HD void noteFarPair(int first, int second) {
        raiseAtomically(farPair, static_cast<unsigned long long>(first) << 32U | static_cast<unsigned>(second));
    }
};

/// The Status holds all that kernels flag. It is all zeros while there is nothing to tell.
struct Status {
    ListCapacity capacityNeeded; // zero unless a pair list overflowed
    int domainOverflowed;        // 1 if the atoms, terms or messages of a domain did not fit
    Mishaps mishaps;
    unsigned long long largestForce, worstConstraint; // since the last report, by `rankAtom`
    Incident incident;

    bool listsOverflowed() const { return capacityNeeded.mean > 0; }
};

} // namespace mdmini
