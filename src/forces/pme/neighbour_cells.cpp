#include "forces/pme/neighbour_cells.h"

#include <numeric>

namespace mdmini {

NeighbourCells::NeighbourCells(const std::vector<Float4>& points, const Box& box, float range)
    : box_(box), range_(range), points_(points.size()) {
    for (int axis = 0; axis < 3; ++axis) {
        const float ranges = 1 / (norm(transpose(box.inverse)[axis]) * range); // that fit between the box's two faces
        counts_[axis] = std::max(static_cast<int>(2 * ranges), 1);
        reach_[axis] = static_cast<int>(std::ceil(static_cast<float>(counts_[axis]) / ranges));
    }
    std::vector<std::pair<int, Float4>> placed;
    placed.reserve(points.size());
    start_.resize(counts_.x * counts_.y * counts_.z + 1);
    for (const Float4& point : points) {
        const Vec3 f = point.xyz() * box.inverse;
        const Vec3 x = point.xyz() - Vec3{std::floor(f.x), std::floor(f.y), std::floor(f.z)} * box.vectors;
        const IVec3 cell = cellOf(x);
        ++start_[placed.emplace_back((cell.x * counts_.y + cell.y) * counts_.z + cell.z, pack(x, point.w)).first];
    }
    std::partial_sum(start_.begin(), start_.end(), start_.begin());
    for (const auto& [cell, point] : placed) points_[--start_[cell]] = point;
}

IVec3 NeighbourCells::cellOf(Vec3 x) const {
    const Vec3 place = elementwise(x * box_.inverse, counts_.as<float>());
    return {clampedIndex(place.x, counts_.x), clampedIndex(place.y, counts_.y), clampedIndex(place.z, counts_.z)};
}

std::span<const Float4> NeighbourCells::near(int i, int first, std::vector<Float4>& room) const {
    const Vec3 own = points_[i].xyz();
    const IVec3 low = cellOf(own) - reach_, high = cellOf(own) + reach_;
    const auto imageOf = [&](int cell, int axis) {
        return (cell + reach_[axis] * counts_[axis]) / counts_[axis] - reach_[axis];
    };
    std::size_t count = 0;
    for (int x = low.x; x <= high.x; ++x)
        for (int y = low.y; y <= high.y; ++y)
            for (IVec3 image{imageOf(x, 0), imageOf(y, 1), imageOf(low.z, 2)}; image.z * counts_.z <= high.z;
                 ++image.z) {
                const IVec3 cell = IVec3{x, y, 0} - elementwise(image, counts_);
                const int* column = &start_[(cell.x * counts_.y + cell.y) * counts_.z];
                const int begin = std::max(column[std::max(cell.z + low.z, 0)], first);
                const int end = column[std::min(cell.z + high.z + 1, counts_.z)];
                if (begin >= end) continue;
                room.resize(std::max(room.size(), count + end - begin));
                const Vec3 origin = own - image.as<float>() * box_.vectors;
                for (int j = begin; j < end; ++j) { // Every point is stored, so that there is no branch to mispredict.
                    const Vec3 d = origin - points_[j].xyz();
                    room[count] = pack(d, points_[j].w);
                    count += norm2(d) < square(range_) ? 1 : 0;
                }
            }
    return {room.data(), count};
}

} // namespace mdmini
