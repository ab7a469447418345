// The counting sort, against the standard library's stable sort.
#include "device/bins.h"

#include <random>

#include <gtest/gtest.h>

#include "device/cpu/cpu_device.h"

namespace mdmini {
namespace {

TEST(Bins, RankItemsAsAStableSortDoes) {
    constexpr int itemCount = 5000, binCount = 300;
    constexpr unsigned shift = 3;
    CpuDevice device({.threads = 2});
    const BinArrays<CpuDevice> arrays(device, itemCount, binCount, shift);
    const Bins bins = arrays.view();
    std::mt19937 random(7);
    for (const unsigned keyLimit : {binCount << shift, 5, 100}) { // The same arrays serve one sort after another.
        std::vector<unsigned> keys(itemCount);
        std::vector<int> sorted;
        for (int item = 0; item < itemCount; ++item) {
            keys[item] = random() % 10 == 0 ? Bins::noKey : random() % keyLimit;
            if (keys[item] != Bins::noKey) sorted.push_back(item);
        }
        std::ranges::stable_sort(sorted, {}, [&](int item) { return keys[item]; });

        CpuDevice::forEach(itemCount, [&](int item) { bins.enter(item, keys[item]); });
        arrays.fill();

        ASSERT_EQ(bins.starts[binCount], std::ssize(sorted));
        for (int rank = 0; rank < std::ssize(sorted); ++rank) ASSERT_EQ(bins.rankOf(sorted[rank]), rank);
    }
}

} // namespace
} // namespace mdmini
