#pragma once

#include <functional>

#include "physics/pair.h"

namespace mdmini {

/// The least-squares fit of a smooth function on [0, end], with a denominator of the given degree.
Rational fitRational(const std::function<double(double)>& target, double end, int degree);

} // namespace mdmini
