// Sums over the whole system, in double precision.
#pragma once

#include "base/atomics.h"
#include "input/function_types.h"
#include "physics/lambda.h"

namespace mdmini {

/// These are the columns that every run has. The temperature groups' follow them, and then those that force terms ask
/// for (forces/term_registry.h).
namespace sum {
constexpr int virial = 0;
constexpr int ljShort = virial + 6, coulombShort = ljShort + 1;
constexpr int coulombPme = coulombShort + 1, ljPme = coulombPme + 1;
constexpr int coulombListed = ljPme + 1;
constexpr int constraintError = coulombListed + 1; // The error is squared and relative.
constexpr int forceSquared = constraintError + 1;
/// A force that exerts a torque makes the virial asymmetric. These three are what yx, zx and zy have above xy, xz and
/// yz.
constexpr int skewVirial = forceSquared + 1;
constexpr int firstBonded = skewVirial + 3;
constexpr int fixedCount = firstBonded + static_cast<int>(Function::DihedralRestraint) + 1;
/// This is the sum of the violations of distance restraints, in nm. It has the place of a function type without a list.
constexpr int restraintViolation = firstBonded + static_cast<int>(Function::DistanceRestraint) + 1;
constexpr int perGroup = 6 + 3;

/// Tells whether one of these columns is part of the potential energy.
constexpr bool isEnergy(int column) {
    return (column >= ljShort && column <= coulombListed) || (column >= firstBonded && column != restraintViolation);
}
/// Returns the virial in the totals, with `isotropic` added to its diagonal.
MD_HD DMat3 virialOf(const double* totals, double isotropic) {
    const double* skew = totals + skewVirial;
    return expandTensor(totals + virial) +
           DMat3{{isotropic, 0, 0}, {skew[0], isotropic, 0}, {skew[1], skew[2], isotropic}};
}

/// These two give the columns of a listed term. Pairs that stand in for non-bonded ones count as those.
MD_HD constexpr int bonded(Function function) {
    return function == Function::NonbondedPair || function == Function::LennardJones
               ? ljShort
               : firstBonded + static_cast<int>(function);
}
MD_HD constexpr int coulombOf(Function function) { return bonded(function) == ljShort ? coulombShort : coulombListed; }
MD_HD constexpr int kinetic(int bath) { return fixedCount + perGroup * bath; }
MD_HD constexpr int momentum(int comGroup) { return kinetic(comGroup) + 6; }
/// After those of so many `groups` come the columns of a flow, and then of each group whose rotation is removed.
constexpr int perFlow = 5, perSpin = 12;
MD_HD constexpr int flow(int groups) { return kinetic(groups); }
MD_HD constexpr int spin(int groups, int comGroup) { return flow(groups) + perFlow + perSpin * comGroup; }

/// A free-energy run has these further columns, counted from its first. Only steps with a report fill them.
namespace perturbed {
constexpr int slopes = 0; // of soft-core pairs and listed terms, by component of lambda
/// This is the slope of the terms that are linear in a component, or are taken to be.
MD_HD constexpr int linear(Lambda component) { return slopes + lambdaCount + static_cast<int>(component); }
/// The meshes of an end state fill columns like the first of a plain run, from this one on.
MD_HD constexpr int meshes(int state) { return slopes + 2 * lambdaCount + state * (ljPme + 1); }
/// This is what the soft-core pairs and listed terms would gain in a foreign state.
MD_HD constexpr int foreign(int state) { return meshes(2) + state; }
} // namespace perturbed

/// A run with energy groups has these columns for each pair of groups. Only steps that sample energies fill them.
namespace groups {
constexpr int coulombShort = 0, ljShort = 1, coulombListed = 2, ljListed = 3, perPair = 4;
/// Returns the first column of groups a and b, of `count`. The pairs are in the order of the energy file.
MD_HD constexpr int pair(int a, int b, int count) {
    const int low = std::min(a, b), high = std::max(a, b);
    return perPair * (low * count - low * (low + 1) / 2 + high);
}
} // namespace groups
} // namespace sum

/// An operation that returns this adds its energy to the column that it is run with, and its virial to the system's.
struct EnergyAndVirial : std::array<double, 7> {
    EnergyAndVirial() = default;
    MD_HD EnergyAndVirial(double energy, const Tensor& virial)
        : array{energy, virial[0], virial[1], virial[2], virial[3], virial[4], virial[5]} {}
};

/// Returns the column for element `k` of what an operation returns, if it is run with the column `first`.
template <class Result> MD_HD int columnOf(int first, int k) {
    return std::is_same_v<Result, EnergyAndVirial> && k > 0 ? sum::virial + k - 1 : first + k;
}

/// Workers add to one of several rows, because atomic additions to a single address would queue up.
struct GlobalSums {
    static constexpr int rowCount = 64;

    double* rows;
    double* totals;
    int width;
    bool exact; // The totals must not depend on the order of the additions.

    /// Returns the same sums with the columns counted from `column`.
    MD_HD GlobalSums from(int column) const { return {rows + column, totals + column, width, exact}; }
    MD_HD double* row(unsigned worker) const { return rows + static_cast<std::size_t>(worker % rowCount) * width; }

    /// An exact sum cuts the value into four ranges of digits, each with rows of its own. A range leaves 20 bits of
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

/// These are the columns of sum::groups.
struct GroupSums {
    GlobalSums sums;
    int groupCount;

    /// Adds two energies to a pair of groups. `isListed` makes them 1-4 terms.
    MD_HD void add(unsigned worker, int a, int b, double coulomb, double lj, bool isListed = false) const {
        const int first = sum::groups::pair(a, b, groupCount) + (isListed ? sum::groups::coulombListed : 0);
        if (coulomb != 0) sums.add(worker, first + sum::groups::coulombShort, coulomb);
        if (lj != 0) sums.add(worker, first + sum::groups::ljShort, lj);
    }
};

/// Totals the rows of each column from `first` on, and clears them.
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
