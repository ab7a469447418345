// A plain cell list on the host, for sums over pairs at start-up.
#pragma once

#include <span>
#include <vector>

#include "physics/box.h"

namespace mdmini {

class NeighbourCells {
public:
    /// The `points` are positions with a charge. They may lie outside the box.
    NeighbourCells(const std::vector<Float4>& points, const Box& box, float range);

    /// Returns the points, wrapped and in the order of their cells. Indices count these.
    const std::vector<Float4>& points() const { return points_; }
    /// Returns the neighbours within range of point `i` that have an index of at least `first`, each as the vector from
    /// it to `i` and its charge. The point itself may be among them. They are kept in `room`.
    std::span<const Float4> near(int i, int first, std::vector<Float4>& room) const;

private:
    IVec3 cellOf(Vec3 x) const;

    Box box_;
    float range_;
    IVec3 counts_{}, reach_{}; // in cells
    std::vector<Float4> points_;
    std::vector<int> start_; // of each cell among the points
};

} // namespace mdmini
