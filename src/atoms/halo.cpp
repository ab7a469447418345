#include "atoms/halo.h"

#include <cstdint>
#include <map>
#include <optional>

namespace mdmini {
namespace {

/// Returns the squared distance between two regions, which is zero if they overlap.
float gap2(const Region& a, const Region& b) {
    const auto gap = [](float aLow, float aHigh, float bLow, float bHigh) {
        return positivePart(std::max(aLow - bHigh, bLow - aHigh));
    };
    return norm2(Vec3{gap(a.low.x, a.high.x, b.low.x, b.high.x), gap(a.low.y, a.high.y, b.low.y, b.high.y),
                      gap(a.low.z, a.high.z, b.low.z, b.high.z)});
}

} // namespace

std::vector<Region> enclose(std::span<const Vec3> points, const std::vector<bool>& isCore) {
    constexpr float blockEdge = 2; // nm; the far atoms of large update groups are enclosed block by block
    std::vector<Region> regions;
    std::map<std::array<int, 3>, std::size_t> regionOfBlock;
    const auto regionOf = [&](IVec3 block, Vec3 x) {
        const auto [entry, isNew] = regionOfBlock.try_emplace({block.x, block.y, block.z}, regions.size());
        if (isNew) regions.push_back({x, x});
        return entry->second;
    };
    std::optional<std::size_t> core;
    for (std::size_t k = 0; k < points.size(); ++k) {
        const Vec3 x = points[k];
        if (isCore[k] && !core) core = regionOf({-1, -1, -1}, x);
        const std::size_t own = isCore[k] ? *core : regionOf((x / blockEdge).as<int>(), x);
        regions[own] = {lowerCorner(regions[own].low, x), upperCorner(regions[own].high, x)};
    }
    return regions;
}

std::vector<int> pointsNear(std::span<const Vec3> points, std::span<const Region> own, std::span<const Region> theirs,
                            const Mat3& box, float reach) {
    // In a box smaller than the reach the further images do not count: a pair within the cut-off has a near one.
    constexpr IVec3 most{3, 2, 2};
    std::vector<Region> targets;
    for (int k = 0; k < (2 * most.x + 1) * (2 * most.y + 1) * (2 * most.z + 1); ++k) {
        const int row = k / (2 * most.x + 1);
        const Vec3 shift =
            (IVec3{k % (2 * most.x + 1), row % (2 * most.y + 1), row / (2 * most.y + 1)} - most).as<float>() * box;
        for (const Region& region : theirs) {
            const Region image{region.low + shift, region.high + shift};
            if (std::ranges::any_of(own, [&](const Region& mine) { return gap2(mine, image) < square(reach); }))
                targets.push_back(image);
        }
    }
    std::vector<int> near;
    if (targets.empty()) return near;
    std::vector<std::uint8_t> isNear(points.size());
#pragma omp parallel for schedule(static)
    for (std::size_t k = 0; k < points.size(); ++k)
        isNear[k] = std::ranges::any_of(targets,
                                        [&](const Region& target) {
                                            return gap2({points[k], points[k]}, target) < square(reach);
                                        })
                        ? 1
                        : 0;
    for (int k = 0; k < std::ssize(points); ++k)
        if (isNear[k] != 0) near.push_back(k);
    return near;
}

} // namespace mdmini
