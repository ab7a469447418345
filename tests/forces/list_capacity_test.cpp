// How the pair lists share out their memory, and ask for more.
#include "forces/pairs/list_capacity.h"

#include "support/expect.h"

namespace mdmini {
namespace {

/// What a search leaves behind after it has found lists of the given sizes.
struct Searched {
    Searched(const std::vector<SectionSizes>& found, ListCapacity capacity)
        : sizes(found.size()), blocks(found.size()), starts(found.size()) {
        lists.clusterCount = lists.homeClusters = lists.pooledClusters = static_cast<int>(found.size());
        lists.maskedCapacity = capacity.masked;
        lists.otherCapacity = capacity.others;
        lists.outerSizes = sizes.data();
        lists.outerBlocks = blocks.data();
        lists.outerPool =
            poolEntries(capacity.masked + capacity.others + capacity.spare, lists.clusterCount) / PairLists::chunk;
        lists.innerPool = poolEntries(capacity.mean, lists.clusterCount) / PairLists::chunk;
        lists.innerStart = starts.data();
        lists.outerTaken = &outerTaken;
        lists.innerTaken = &innerTaken;
#pragma omp parallel for
        for (int cluster = 0; cluster < lists.clusterCount; ++cluster) {
            OuterBlock block = lists.takeOuter(lists.usualRoom(cluster));
            if (found[cluster].others() > block.otherRoom) block = lists.takeOuter(found[cluster].others());
            lists.finish(cluster, block, found[cluster], status);
        }
    }

    void expectListsApartInThePool() const {
        std::vector<int> innerUsers(lists.innerPool), outerUsers(lists.outerPool);
        for (std::size_t cluster = 0; cluster < sizes.size(); ++cluster) {
            ASSERT_LT(starts[cluster], lists.innerPool); // the pair kernel reads even an empty list's first chunk
            for (int k = 0; k * PairLists::chunk < sizes[cluster].total(); ++k) {
                ASSERT_EQ(++innerUsers.at(starts[cluster] + k), 1);
                ASSERT_EQ(++outerUsers.at(blocks[cluster].start + k), 1);
            }
        }
    }

    PairLists lists{};
    std::vector<SectionSizes> sizes;
    std::vector<OuterBlock> blocks;
    std::vector<unsigned> starts;
    unsigned outerTaken = 0, innerTaken = 0;
    Status status{};
};

TEST(ListCapacity, OneEnlargementIsEnoughAndListsNeverOverlap) {
    Dice dice(31);
    for (const ListCapacity small :
         {ListCapacity{32, 608, 700, 32}, {64, 320, 700, 32}, {64, 608, 200, 32}, {32, 32, 1, 0}}) {
        std::vector<SectionSizes> found(500);
        for (SectionSizes& sizes : found)
            if (dice.below(10) > 0) sizes = {dice.below(64), dice.below(300), dice.below(300)};
        const Searched first(found, small);
        first.expectListsApartInThePool();
        ASSERT_TRUE(first.status.listsOverflowed());

        const Searched second(found, grownCapacity(small, first.status.capacityNeeded));
        second.expectListsApartInThePool();
        EXPECT_FALSE(second.status.listsOverflowed());
        EXPECT_TRUE(std::ranges::equal(second.sizes, found, {}, &SectionSizes::total, &SectionSizes::total));
    }
}

TEST(ListCapacity, GrowsWithRoomToSpareOnlyIfItWasFarTooSmall) {
    const ListCapacity capacity{64, 736, 550, 32};
    const ListCapacity byChance = grownCapacity(capacity, {20, 750, 300, 0});
    EXPECT_EQ(std::tie(byChance.masked, byChance.others, byChance.mean), std::tuple(64, 768, 550));
    EXPECT_GT(grownCapacity(capacity, {20, 1200, 300, 0}).others, 1300);

    const ListCapacity denser = grownCapacity(capacity, {20, 500, 551, 0});
    EXPECT_EQ(denser.others, 736);
    EXPECT_GT(denser.mean, 560);
    EXPECT_LT(denser.mean, 600);
}

} // namespace
} // namespace mdmini
