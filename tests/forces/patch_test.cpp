// tests/program/test_ranks.py runs real ranks whose patches are parts of the mesh.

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
}

} // namespace
} // namespace mdmini
