#pragma once

#include "base/vec.h"
#include "comm/ranks.h"

namespace mdmini {

/// A point in fractions of the brick's edges, and the work that it stands for.
struct WeightedPoint {
    Vec3 at;
    double weight;
};

/// Collective. The domain of each of this rank's points. The brick is cut along x, each slice along y, and each
/// of those along z. With `balances` the cuts give the pieces equal weights, and otherwise equal widths.
std::vector<int> findDomains(Ranks& ranks, IVec3 grid, const std::vector<WeightedPoint>& points, bool balances);

} // namespace mdmini
