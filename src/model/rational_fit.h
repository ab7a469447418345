// This file fits the rational functions that stand in for erf and exp in the real-space part of PME (physics/pair.h).
#pragma once

#include <functional>
#include <vector>

#include "physics/pair.h"

namespace mdmini {

using Column = std::vector<double>;

/// Returns the weights of all columns but the last whose sum comes closest to the last.
Column leastSquares(std::vector<Column> columns);

/// Returns the least-squares fit of a smooth function on [0, end], with a denominator of the given degree.
Rational fitRational(const std::function<double(double)>& target, double end, int degree);

} // namespace mdmini
