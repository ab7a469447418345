// The geometry of a decomposition, in one process. tests/program/test_ranks.py runs real ranks.

#include "atoms/halo.h"
#include "atoms/layout.h"
#include "atoms/selection.h"
#include "atoms/snapshot.h"
#include "device/cpu/cpu_device.h"
#include "support/systems.h"

namespace mdmini {
namespace {

TEST(Halo, HasJustThePointsWithinReachOfARegionInAnyBox) {
    constexpr float reach = 1.1F;
    Dice dice(31);
    int near = 0;
    for (int trial = 0; trial < 2000; ++trial) {
        const DMat3 vectors = dice.triclinicBox(dice.uniform(2.3, 9));
        const Box box = Box::from(vectors);
        const Vec3 x = box.wrap(dice.inCube(20)), one = box.wrap(dice.inCube(20)), other = one + dice.inCube(3);
        const Region region{lowerCorner(one, other), upperCorner(one, other)};
        float least = HUGE_VALF;
        for (int k = 0; k < cube(11); ++k) {
            const Vec3 image = x + IVec3{k % 11 - 5, k / 11 % 11 - 5, k / 121 - 5}.as<float>() * box.vectors;
            least = std::min(least, norm(image - lowerCorner(upperCorner(image, region.low), region.high)));
        }
        ASSERT_EQ(isNear(x, region, box, reach), least < reach) << least;
        near += least < reach ? 1 : 0;
    }
    EXPECT_TRUE(near > 400 && near < 1600) << near;
}

TEST(Boundaries, GiveEachDomainOfAnUnevenSystemTheSameWork) {
    Dice dice(32);
    std::vector<Vec3> points(30000);
    for (Vec3& point : points) point = Vec3{0.3F, 0.5F, 0.6F} + dice.gaussian(0.1);
    std::array<float, 36> starts{};
    std::vector<double> histograms(12 * Boundaries::binsPerPart);
    const Boundaries boundaries{{3, 2, 2}, starts.data()};
    const auto place = [&](int axis) {
        for (int piece = 0; piece < boundaries.piecesBefore(axis); ++piece)
            PlaceBoundaries{boundaries, axis, histograms.data()}(piece);
    };
    for (int axis = 0; axis < 3; ++axis) place(axis);
    EXPECT_EQ(boundaries.pieceAt({0.34F, 0.49F, 0.9F}), 5);
    EXPECT_EQ(boundaries.pieceAt({0.99F, 0.51F, 0}), 10);

    for (int axis = 0; axis < 3; ++axis) {
        const int bins = Boundaries::binsPerPart * boundaries.grid[axis];
        for (const Vec3 at : points)
            histograms[boundaries.pieceAt(at, axis) * bins + clampedIndex(at[axis] * static_cast<float>(bins), bins)] +=
                1 + 3 * at.y;
        place(axis);
    }
    std::array<double, 12> work{};
    const Box unit = Box::from(DMat3::identity());
    for (const Vec3 at : points) {
        work.at(boundaries.pieceAt(at)) += 1 + 3 * at.y;
        if (at == unit.wrap(at)) {
            ASSERT_TRUE(isNear(at, boundaries.regionOf(boundaries.pieceAt(at), unit), unit, 1e-5F));
        }
    }
    EXPECT_LT(std::ranges::max(work), 1.02 * std::ranges::min(work));
}

TEST(Selection, ListsTheItemsInOrderAndReportsThatTheyDidNotFit) {
    CpuDevice device({});
    Dice dice(33);
    std::vector<int> slotOf(1000), expected;
    for (int& slot : slotOf) slot = static_cast<int>(dice.uniform(0, 30));
    for (int item = 0; item < 999; ++item)
        if (slotOf[999 - item] >= 10 && slotOf[999 - item] < 20) expected.push_back(item);
    Selection<CpuDevice> selection(device, true, 1001, [] {
        std::vector<int> atoms(1001, -1);
        for (int item = 0; item < 999; ++item) atoms[item] = 999 - item;
        return atoms;
    });
    for (const int overflows : {1, 0}) {
        Status status{};
        selection.select(slotOf.data(), {10, 20}, &status);
        EXPECT_EQ(status.domainOverflowed, overflows);
        EXPECT_EQ(downloadItems(device, selection.items()), overflows == 1 ? std::vector<int>() : expected);
        selection.fit();
    }
}

TEST(Layout, TakesTheSmallestHaloAndCoversTheMesh) {
    RunInput input = emptySystem(DMat3::diagonal({4, 16, 8}));
    usePme(input.parameters, {10, 50, 20}, 4, 1e-5);
    // With a 0.9 nm halo, a domain is 4 x 3.8 x 8 nm; the next best, 1 x 4 x 2, gives 4 x 5.8 x 5.8 nm.
    EXPECT_EQ(Layout(input, EwaldPlan(input.parameters), 8, {}).grid(), (IVec3{1, 8, 1}));
    EXPECT_EQ(Layout(input, EwaldPlan(input.parameters), 9, {.grid = {}, .dedicatedPmeRank = true}).describe(false),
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

TEST(Layout, StartsEachAtomOnOneRankWithItsGroupAndEachRankWithItsShare) {
    Dice dice(3);
    const RunInput input = chainFluid(dice.triclinicBox(6), 8, 0.4, dice);
    std::vector<int> leaders(input.x.size()), owners(input.x.size(), -1);
    for (int atom = 0; atom < std::ssize(leaders); ++atom) leaders[atom] = atom - atom % chainLength;
    const Layout layout(input, EwaldPlan(input.parameters), 12, {.grid = IVec3{2, 3, 2}});
    for (int rank = 0; rank < 12; ++rank) {
        const std::vector<int> atoms = layout.firstAtoms(input, leaders, rank);
        EXPECT_NEAR(atoms.size(), leaders.size() / 12.0, 2 * chainLength);
        for (const int atom : atoms) ASSERT_EQ(std::exchange(owners[atom], rank), -1);
    }
    for (std::size_t atom = 0; atom < owners.size(); ++atom)
        ASSERT_TRUE(owners[atom] >= 0 && owners[atom] == owners[leaders[atom]]);
}

TEST(Layout, AListOfGpusNeverAsksTooMuchOfTheBox) {
    EXPECT_EQ(Layout::mostRanks(emptySystem(DMat3::diagonal({2, 2, 2})), 5, {}), 4);
}

} // namespace
} // namespace mdmini
