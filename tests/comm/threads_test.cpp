// Ranks that are threads of one process.
#include <future>

#include <gtest/gtest.h>

#include "comm/ranks.h"

namespace mdmini {
namespace {

/// Returns what `work` gives on each of `count` ranks.
template <class Work> auto onThreads(int count, Work work) {
    std::vector<std::future<std::invoke_result_t<Work, Ranks&>>> futures;
    for (std::unique_ptr<Channel>& channel : connectThreads(count))
        futures.push_back(std::async(std::launch::async,
                                     [&work, ranks = Ranks(std::move(channel))]() mutable { return work(ranks); }));
    std::vector<std::invoke_result_t<Work, Ranks&>> results;
    std::ranges::transform(futures, std::back_inserter(results), [](auto& future) { return future.get(); });
    return results;
}

TEST(Threads, EveryListArrivesWholeAndEverySumIsRight) {
    constexpr int count = 5;
    const auto listOf = [](int round, int from, int to) {
        return std::vector((round + 3 * from + to) % 7, 100 * round + 10 * from + to);
    };
    const std::vector<int> faults = onThreads(count, [&](Ranks& ranks) {
        int wrong = 0;
        for (int round = 0; round < 100; ++round) {
            PerRank<int> sent, expected;
            for (int other = 0; other < count; ++other) {
                sent.push_back(listOf(round, ranks.index(), other));
                expected.push_back(listOf(round, other, ranks.index()));
            }
            std::vector<double> values{1.0 * round, 1.0 * ranks.index()};
            ranks.sum(values);
            if (ranks.swapLists(sent) != expected || values != std::vector<double>{5.0 * round, 10}) ++wrong;
        }
        return wrong;
    });
    EXPECT_EQ(faults, std::vector(count, 0));
}

TEST(Threads, SomePassBytesRoundARingWhileTheOthersGoOn) {
    const std::vector<int> held = onThreads(4, [](Ranks& ranks) {
        const int own = ranks.index();
        std::vector bytes(3, static_cast<std::byte>(own));
        for (int round = 0; round < 100; ++round) {
            if (own < 3) ranks.pass(bytes, (own + 1) % 3, (own + 2) % 3);
            ranks.barrier();
        }
        return static_cast<int>(bytes.at(2));
    });
    EXPECT_EQ(held, (std::vector{2, 0, 1, 3}));
}

TEST(Threads, AFailureEndsItsGroupAndTheOthersOnlyIfTheyShareItsFate) {
    for (const Fate fate : {Fate::Own, Fate::Shared}) {
        const std::vector<std::string> ends = onThreads(4, [&](Ranks& world) -> std::string {
            Ranks group = world.split(2, fate);
            try {
                if (world.index() == 3) group.fail("It broke.");
                else if (fate == Fate::Shared && world.index() == 0) world.barrier();
                else return fmt::format("{}", fmt::join(group.gather(world.index()), " "));
            } catch (const CommonError& error) {
                return error.what();
            }
            return "";
        });
        const std::string told = "Rank 1 has failed. It broke.", others = fate == Fate::Own ? "0 1" : told;
        EXPECT_EQ(ends, (std::vector<std::string>{others, others, told, ""}));
    }
}

} // namespace
} // namespace mdmini
