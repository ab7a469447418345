// Places the boundaries between the ranks' domains.
#pragma once

#include "base/vec.h"
#include "comm/ranks.h"

namespace mdmini {

/// A point, and the work that it stands for. Its position is in fractions of the edges of the brick, which is the
/// rectangular cell that atoms are wrapped into.
struct WeightedPoint {
    Vec3 at;
    double weight;
};

/// Returns the domain of each of this rank's points. The brick is cut along x, each slice along y, and each of those
/// along z. With `balances` the cuts give the pieces equal weights, and otherwise equal widths. All ranks must call it.
std::vector<int> findDomains(Ranks& ranks, IVec3 grid, const std::vector<WeightedPoint>& points, bool balances);

} // namespace mdmini
