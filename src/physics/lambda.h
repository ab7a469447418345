// The coupling parameter of free-energy runs, which leads from state A at 0 to state B at 1.
#pragma once

#include <cstdint>

#include "base/vec.h"

namespace mdmini {

/// Lambda has these components, in the order of a .tpr. `Fep` and `Temperature` govern no term.
enum class Lambda { Fep, Mass, Coulomb, Vdw, Bonded, Restraint, Temperature };
constexpr int lambdaCount = 7;

/// A value for each component: lambda itself, or a derivative with respect to it.
struct Lambdas {
    std::array<double, lambdaCount> values;

    MD_HD static Lambdas all(double value) { return {{value, value, value, value, value, value, value}}; }
    MD_HD double& operator[](Lambda component) { return values[static_cast<int>(component)]; }
    MD_HD double operator[](Lambda component) const { return values[static_cast<int>(component)]; }
    bool operator==(const Lambdas&) const = default;
};

/// A quantity in the two end states, A and B.
template <class T> using Ends = std::array<T, 2>;

/// Returns (1 - lambda) a + lambda b, which is exactly `a` if the two are equal.
template <class Real> MD_HD Real mix(Real a, Real b, double lambda) {
    return static_cast<Real>(a + lambda * (double{b} - a));
}

/// In slow growth, the progress g = start + step * perStep leads evenly along the rows of the table of states. Without
/// a table, every component is g.
struct LambdaPath {
    double start, perStep;
    const Lambdas* rows = nullptr;
    int rowCount = 0;

    MD_HD Lambdas at(std::int64_t step) const {
        const double progress = std::max(start + static_cast<double>(step) * perStep, 0.0);
        if (rowCount == 0) return Lambdas::all(progress);
        const double place = std::min(progress, 1.0) * (rowCount - 1);
        const int row = static_cast<int>(place), next = std::min(row + 1, rowCount - 1);
        Lambdas lambdas{};
        for (int k = 0; k < lambdaCount; ++k)
            lambdas.values[k] = mix(rows[row].values[k], rows[next].values[k], place - row);
        return lambdas;
    }
};

} // namespace mdmini
