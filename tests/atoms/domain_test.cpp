// The geometry of a decomposition, in one process. tests/program/test_ranks.py runs real ranks.
#include "atoms/boundaries.h"
#include "atoms/halo.h"
#include "atoms/layout.h"
#include "support/systems.h"

namespace mdmini {
namespace {

TEST(Halo, HasEveryAtomWithinReachInAnyBox) {
    constexpr float reach = 1.1F;
    Dice dice(31);
    std::size_t leftOut = 0;
    for (int trial = 0; trial < 40; ++trial) {
        const DMat3 vectors = dice.triclinicBox(dice.uniform(2.3, 9));
        const Box box = Box::from(vectors);
        std::array<std::vector<Vec3>, 2> points;
        std::array<std::vector<Region>, 2> regions;
        for (int rank = 0; rank < 2; ++rank) { // a compact core, and a few atoms of a large unit anywhere
            const Vec3 centre = box.wrap(dice.inCube(20));
            std::vector<bool> isCore;
            for (int k = 0; k < 60; ++k) {
                isCore.push_back(k > 2);
                points[rank].push_back(isCore.back() ? centre + dice.inCube(0.8) : box.wrap(dice.inCube(20)));
            }
            regions[rank] = enclose(points[rank], isCore);
        }
        const std::vector<int> sent = pointsNear(points[0], regions[0], regions[1], box.vectors, reach);
        for (int k = 0; k < std::ssize(points[0]); ++k) {
            const auto isNear = [&](Vec3 other) {
                return norm(shortestImage((points[0][k] - other).as<double>(), vectors)) < reach;
            };
            ASSERT_TRUE(std::ranges::binary_search(sent, k) || std::ranges::none_of(points[1], isNear));
        }
        leftOut += points[0].size() - sent.size();
    }
    EXPECT_GT(leftOut, 40 * 60 / 3);
}

TEST(Boundaries, GiveEachDomainOfAnUnevenSystemTheSameWeight) {
    Dice dice(32);
    std::vector<WeightedPoint> points(30000);
    for (WeightedPoint& point : points) {
        point.at = Vec3{0.3F, 0.5F, 0.6F} + dice.gaussian(0.1);
        point.weight = 1 + 3 * point.at.y;
    }
    Ranks one;
    const std::vector<int> domains = findDomains(one, {3, 2, 2}, points, true);
    std::array<double, 12> weights{};
    for (std::size_t k = 0; k < points.size(); ++k) weights.at(domains[k]) += points[k].weight;
    EXPECT_LT(std::ranges::max(weights), 1.06 * std::ranges::min(weights));

    EXPECT_EQ(findDomains(one, {3, 2, 2}, {{{0.34F, 0.49F, 0.9F}, 1}, {{0.99F, 0.51F, 0}, 1}}, false),
              (std::vector{5, 10}));
}

TEST(Layout, TakesTheSmallestHaloAndCoversTheMesh) {
    RunInput input = emptySystem(DMat3::diagonal({4, 16, 8}));
    usePme(input.parameters, {10, 50, 20}, 4, 1e-5);
    // With a 0.9 nm halo, a domain is 4 x 3.8 x 8 nm; the next best, 1 x 4 x 2, gives 4 x 5.8 x 5.8 nm.
    EXPECT_EQ(Layout(input, EwaldPlan(input.parameters), 8, {}).grid(), (IVec3{1, 8, 1}));
    EXPECT_EQ(Layout(input, EwaldPlan(input.parameters), 9, {.grid = {}, .dedicatedPmeRank = true}).describe(),
              "9 ranks, with 1 x 8 x 1 domains and the mesh on rank 8.");

    const Layout layout(input, EwaldPlan(input.parameters), 12, {}); // more ranks than planes
    const PmeSettings settings{PmeKind::Coulomb, input.parameters.fourierSize, 4, 3, 1, 1};
    int planes = 0, rows = 0;
    for (int rank = 0; rank < 12; ++rank) {
        planes += layout.pmePart(settings, rank).planes.size();
        rows += layout.pmePart(settings, rank).rows.size();
    }
    EXPECT_EQ(std::pair(planes, rows), std::pair(10, 50));
}

TEST(Layout, AListOfGpusNeverAsksTooMuchOfTheBox) {
    EXPECT_EQ(Layout::mostRanks(emptySystem(DMat3::diagonal({2, 2, 2})), 5, {}), 4);
}

} // namespace
} // namespace mdmini
