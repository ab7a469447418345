// This file fits the rational functions that stand in for erf and exp in the real-space part of PME (physics/pair.h).
#pragma once

#include <functional>

#include "physics/pair.h"

namespace mdmini {

/// Returns the least-squares fit of a smooth function on [0, end], with a denominator of the given degree.
Rational fitRational(const std::function<double(double)>& target, double end, int degree);

} // namespace mdmini
