// Finds which of a rank's atoms the other ranks need. It works from where the atoms are and not from the domains'
// boundaries, so it holds for any box, for halos that reach past a neighbour, and for update groups of any size.
#pragma once

#include <span>
#include <vector>

#include "physics/box.h"

namespace mdmini {

/// An axis-aligned block of space.
struct Region {
    Vec3 low, high;
};

/// Returns a few regions that hold all the points. `isCore` marks those in or beside the domain, which get one region.
std::vector<Region> enclose(std::span<const Vec3> points, const std::vector<bool>& isCore);

/// Returns the indices of the points with an image within `reach` of one of `theirs`. `own` must enclose the points.
std::vector<int> pointsNear(std::span<const Vec3> points, std::span<const Region> own, std::span<const Region> theirs,
                            const Mat3& box, float reach);

} // namespace mdmini
