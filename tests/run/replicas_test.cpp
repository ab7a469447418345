// The criterion of replica exchange against Boltzmann's distribution, and its log against mdrun's.
#include <algorithm>
#include <cmath>
#include <map>

#include <gtest/gtest.h>

#include "base/constants.h"
#include "run/replicas/exchange_history.h"

namespace mdmini {
namespace {

// Three configurations never change, so only the swaps can deal them to the states in the right proportions.
TEST(ReplicaExchange, SwapsAloneGiveTheBoltzmannWeightOfEveryPermutation) {
    const std::vector<Replica> start{{300, 1, -520, 30}, {330, 200, -490, 30.2}, {370, 500, -505, 29.9}};
    std::map<std::vector<int>, double> weights;
    std::vector<int> order{0, 1, 2};
    double total = 0;
    do {
        double exponent = 0;
        for (int i = 0; i < 3; ++i) // 1 bar nm^3 is 0.0602214 kJ/mol.
            exponent -= (start[order[i]].potential + 0.0602214 * start[i].pressure * start[order[i]].volume) /
                        (boltzmann * start[i].temperature);
        total += weights[order] = std::exp(exponent);
    } while (std::ranges::next_permutation(order).found);

    for (const int trials : {0, 4}) {
        constexpr int attempts = 60000;
        std::map<std::vector<int>, double> shares;
        for (int step = 0; step < attempts; ++step) {
            std::vector<Replica> replicas = start;
            for (int i = 0; i < 3; ++i) {
                replicas[i].potential = start[order[i]].potential;
                replicas[i].volume = start[order[i]].volume;
            }
            const auto [sources, costs] =
                trials == 0 ? tryNeighbours(replicas, step % 2, 7, step) : tryAnyPairs(replicas, trials, 7, step);
            order = {order[sources[0]], order[sources[1]], order[sources[2]]};
            shares[order] += 1.0 / attempts;
        }
        for (const auto& [permutation, weight] : weights) EXPECT_NEAR(shares[permutation], weight / total, 0.01);
    }
}

TEST(ReplicaExchange, TheStatisticsHaveTheLayoutOfMdrun) {
    const std::vector<Replica> replicas{{300, 0, 4, 1}, {340, 0, 3, 1}, {380, 0, 2, 1}, {420, 0, 1, 1}};
    ExchangeHistory history(4, 7);
    for (const int parity : {1, 0, 1}) history.add(tryNeighbours(replicas, parity, 7, 10), parity);
    EXPECT_TRUE(history.describeNeighbours(tryNeighbours(replicas, 1, 7, 10), 0, false)
                    .ends_with("Repl ex  0 x  1    2 x  3\nRepl pr   1.0       1.0\n"));
    ExchangeHistory resumed(4, 0);
    resumed.resume(history.numbers());
    EXPECT_EQ(resumed.describeStatistics(true), R"(Replica exchange statistics
Repl  3 attempts, 2 odd, 1 even
Repl  average probabilities:
Repl     0    1    2    3
Repl      1.0  1.0  1.0
Repl  number of exchanges:
Repl     0    1    2    3
Repl        2    1    2
Repl  average number of exchanges:
Repl     0    1    2    3
Repl      1.0  1.0  1.0

Repl                Empirical Transition Matrix
Repl       1       2       3       4
Repl  0.3333  0.6667  0.0000  0.0000  0
Repl  0.6667  0.0000  0.3333  0.0000  1
Repl  0.0000  0.3333  0.0000  0.6667  2
Repl  0.0000  0.0000  0.6667  0.3333  3
)");
}

} // namespace
} // namespace mdmini
