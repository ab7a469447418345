// Sums over the whole system, in double precision.
#pragma once

#include "base/atomics.h"
#include "input/function_types.h"

namespace mdmini {

/// The columns of the ledger.
namespace sum {
constexpr int dipole = 0; // q x, q y, q z and q z^2. The slab force needs these early, so they are totalled apart.
constexpr int virial = dipole + 4;
constexpr int ljShort = virial + 6, coulombShort = ljShort + 1;
constexpr int coulombPme = coulombShort + 1, ljPme = coulombPme + 1;
constexpr int coulombListed = ljPme + 1;
constexpr int constraintError = coulombListed + 1; // squared and relative
constexpr int forceSquared = constraintError + 1;
constexpr int firstBonded = forceSquared + 1;
constexpr int fixedCount = firstBonded + static_cast<int>(Function::DihedralRestraint) + 1;
constexpr int perGroup = 6 + 3;

MD_HD constexpr int bonded(Function function) { return firstBonded + static_cast<int>(function); }
MD_HD constexpr int kinetic(int bath) { return fixedCount + perGroup * bath; }
MD_HD constexpr int momentum(int comGroup) { return kinetic(comGroup) + 6; }
} // namespace sum

/// Workers add to one of several rows, because atomic additions to a single address would queue up.
struct GlobalSums {
    static constexpr int rowCount = 64;

    double* rows;
    double* totals;
    int width;
    bool exact; // the totals must not depend on the order of the additions

    MD_HD double* row(unsigned worker) const { return rows + static_cast<std::size_t>(worker % rowCount) * width; }

    /// An exact ledger cuts the value into four ranges of digits, each with rows of its own. A range leaves 20 bits of
    /// a double spare, so no addition rounds.
    MD_HD void add(unsigned worker, int column, double value) const {
        if (!exact) return static_cast<void>(addAtomically(row(worker)[column], value));
        constexpr unsigned ranges = 4;
        double quantum = 0x1p54;
        for (unsigned range = 0; range < ranges && value != 0; ++range, quantum *= 0x1p-34) {
            const double digits = quantum * std::rint(value / quantum);
            if (digits != 0) addAtomically(row(ranges * worker + range)[column], digits);
            value -= digits;
        }
    }
};

/// Per column, from `first` on: totals the rows and clears them.
struct TotalSums {
    GlobalSums sums;
    int first;

    MD_HD void operator()(int k) const {
        double total = 0;
        for (int row = 0; row < GlobalSums::rowCount; ++row) total += sums.row(row)[first + k];
        for (int row = 0; row < GlobalSums::rowCount; ++row) sums.row(row)[first + k] = 0;
        sums.totals[first + k] = total;
    }
};

} // namespace mdmini
