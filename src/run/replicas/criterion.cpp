#include "run/replicas/criterion.h"

#include <numeric>

#include "physics/random.h"

namespace mdmini {
namespace {

Attempt withoutSwaps(std::size_t count) {
    Attempt attempt{std::vector<int>(count), std::vector<std::optional<SwapCost>>(count)};
    std::iota(attempt.sources.begin(), attempt.sources.end(), 0);
    return attempt;
}

} // namespace

SwapCost::SwapCost(const Replica& a, const Replica& b)
    : energy(((b.energyAt(a) - a.energyAt(a)) / a.temperature + (a.energyAt(b) - b.energyAt(b)) / b.temperature) /
             boltzmann),
      volume((a.pressure / a.temperature - b.pressure / b.temperature) * (b.volume - a.volume) /
             (boltzmann * barPerPressureUnit)) {}

double SwapCost::probability() const { return std::exp(-std::max(delta(), 0.0)); }

Attempt tryNeighbours(std::span<const Replica> replicas, int parity, std::int64_t seed, std::int64_t step) {
    Attempt attempt = withoutSwaps(replicas.size());
    for (int i = 2 - parity; i < std::ssize(replicas); i += 2) {
        const SwapCost& cost = attempt.costs[i].emplace(replicas[i - 1], replicas[i]);
        if (RandomStream(seed, RandomUse::ReplicaExchange, step, i).uniform() <= cost.probability())
            std::swap(attempt.sources[i - 1], attempt.sources[i]);
    }
    return attempt;
}

Attempt tryAnyPairs(std::vector<Replica> replicas, int trials, std::int64_t seed, std::int64_t step) {
    const auto count = static_cast<int>(replicas.size());
    Attempt attempt = withoutSwaps(count);
    for (int trial = 0; trial < trials; ++trial) {
        RandomStream random(seed, RandomUse::ReplicaExchange, step, trial);
        const auto below = [&](int end) { return clampedIndex(random.uniform() * static_cast<float>(end), end); };
        const int a = below(count), b = (a + 1 + below(count - 1)) % count;
        if (random.uniform() > SwapCost(replicas[a], replicas[b]).probability()) continue;
        std::swap(attempt.sources[a], attempt.sources[b]);
        std::swap(replicas[a].potential, replicas[b].potential);
        std::swap(replicas[a].volume, replicas[b].volume);
        std::swap(replicas[a].foreign, replicas[b].foreign);
    }
    return attempt;
}

} // namespace mdmini
