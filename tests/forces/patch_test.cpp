// tests/program/test_ranks.py runs real ranks whose patches are parts of the mesh.

#include "forces/pme/bricks.h"
#include "forces/pme/patch_planes.h"
#include "support/systems.h"

namespace mdmini {
namespace {

TEST(PatchPlanes, HoldAllThatAnAtomTouchesWithinItsClearance) {
    Dice dice(7);
    for (int trial = 0; trial < 300; ++trial) {
        const int size = 6 + dice.below(60), order = 3 + dice.below(4), crossed = 1 + dice.below(size);
        std::vector<int> crossings(size);
        for (int k = dice.below(5); k > 0; --k) crossings[dice.below(size)] = crossed;
        const PatchPlanes planes(crossings, order);
        for (int plane = 0; plane < size; ++plane) {
            const int clearance = planes.clearance[plane];
            ASSERT_TRUE(crossings[plane] == 0 || clearance > crossed);
            for (int k = 1 - clearance; clearance > 0 && k < clearance - 1 + order; ++k)
                ASSERT_TRUE(std::ranges::binary_search(planes.touched, (plane + k + size) % size));
        }
    }
}

TEST(PatchPlanes, ReachRoundTheMeshAndNoFurtherThanNeeded) {
    std::vector<int> crossings(40);
    EXPECT_TRUE(PatchPlanes(crossings, 4).touched.empty());
    crossings[39] = 1;
    EXPECT_EQ(PatchPlanes(crossings, 4).touched, (std::vector{0, 1, 2, 3, 4, 37, 38, 39}));
    const Span homes = PatchPlanes(crossings, 4).homes;
    EXPECT_EQ(std::pair(homes.begin, homes.end), std::pair(38, 41));
}

TEST(Bricks, HaveBlocksForEveryAtomOfThePatchAndLeaveOutFarOnes) {
    Dice dice(11);
    const Box box = Box::from(DMat3::identity());
    int leftOut = 0;
    for (int trial = 0; trial < 1000; ++trial) {
        const int size = 12 + dice.below(100), first = dice.below(size);
        PmeSettings mesh{};
        mesh.size = {size, size, size};
        mesh.prolateWindow = trial % 2 == 0;
        mesh.order = mesh.prolateWindow ? ProlateWindow::order : lowestPmeOrder + dice.below(3);
        std::vector<int> crossings(size);
        for (int k = 0; k < 3; ++k) crossings[(first + dice.below(size / 2)) % size] = 1 + trial % 5;
        const Span homes = PatchPlanes(crossings, mesh.order).homes;
        const Bricks bricks(mesh, trial % 4 == 0 ? 4 : 8, {homes, Span{}});
        const Span used = bricks.used[0];
        ASSERT_LE(used.size(), bricks.counts.x);
        ASSERT_EQ(bricks.used[1].size(), bricks.counts.y);
        leftOut += bricks.counts.x - used.size();
        for (int plane = 0; plane < size; ++plane) {
            const bool isHome = homes.contains(plane) || homes.contains(plane + size);
            ASSERT_TRUE(isHome || crossings[plane] == 0);
            for (const float offset : {-0.001F, 0.5F, 1.001F}) {
                const Vec3 x{(static_cast<float>(plane) + offset) / static_cast<float>(size), 0, 0};
                const int brick = bricks.brickOf({x, box, mesh.size}).x;
                ASSERT_TRUE(!isHome || used.contains(brick) || used.contains(brick + bricks.counts.x));
            }
        }
    }
    EXPECT_GT(leftOut, 2000);
}

} // namespace
} // namespace mdmini
