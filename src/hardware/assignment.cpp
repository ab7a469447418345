#include "hardware/assignment.h"

#include <algorithm>
#include <numeric>

#include <cstdint>
#include <fmt/format.h>

#include "base/vec.h"

namespace mdmini {
namespace {

using Group = std::vector<int>; // of ranks

std::vector<int> cpusIn(const std::vector<Core>& cores) {
    std::vector<int> cpus;
    for (const Core& core : cores) cpus.insert(cpus.end(), core.begin(), core.end());
    return cpus;
}

/// Groups the `ranks` for which `setOfRank` gives the same set.
template <class SetOfRank> std::vector<Group> groupBy(const Group& ranks, SetOfRank setOfRank) {
    std::vector<Group> groups;
    for (const int rank : ranks) {
        const auto same =
            std::ranges::find_if(groups, [&](const Group& group) { return setOfRank(group[0]) == setOfRank(rank); });
        (same != groups.end() ? *same : groups.emplace_back()).push_back(rank);
    }
    return groups;
}

/// The division of a node's CPUs among its ranks. Each call to `deal` fills in the `shares` of one group of ranks.
class CpuDealer {
public:
    CpuDealer(const Machine& machine, const std::vector<RankNeeds>& ranks, const PinOptions& options)
        : shares(ranks.size()), machine_(machine), ranks_(ranks), options_(options) {}

    /// The group's ranks must have the same mask.
    void deal(const Group& group) {
        const CpuSet& allowed = ranks_[group[0]].allowed;
        const bool laidOut = options_.pinning != Pinning::Off && (options_.offset || options_.stride > 0);
        if (demandOf(group) > static_cast<int>(allowed.count()))
            leaveUnbound(group, fmt::format("{} threads share {} allowed CPUs ({}), which is slow. Ask for fewer.",
                                            demandOf(group), allowed.count(), listCpus(allowed)));
        else if (laidOut) followLayout(group);
        else if (!divideNearGpus(group)) divide(inOrderOfGpus(group), allowed);
    }

    std::vector<CpuShare> shares;

private:
    int demandOf(const Group& group) const {
        return std::accumulate(group.begin(), group.end(), 0,
                               [&](int sum, int rank) { return sum + std::max(ranks_[rank].threads, 1); });
    }
    CpuSet nearOf(int rank) const { return ranks_[rank].near & ranks_[rank].allowed; }

    void leaveUnbound(const Group& group, const std::string& warning) {
        const std::vector<int> cpus = cpusIn(machine_.coresWithin(ranks_[group[0]].allowed));
        const int evenShare = std::max(static_cast<int>(cpus.size() / group.size()), 1);
        for (const int rank : group)
            shares[rank] = {cpus, ranks_[rank].threads > 0 ? ranks_[rank].threads : evenShare, Binding::Inherited,
                            warning};
    }

    /// Pins the ranks' threads one after another, as -pinoffset and -pinstride ask.
    void followLayout(const Group& group) {
        const std::vector<Core> cores = machine_.coresWithin(ranks_[group[0]].allowed);
        const std::vector<int> cpus = cpusIn(cores);
        const int offset = options_.offset.value_or(0), room = static_cast<int>(cpus.size()) - offset;
        const auto fits = [&](int stride) { return std::int64_t{demandOf(group) - 1} * stride < room; };
        const auto width = static_cast<int>(cpus.size() / cores.size());
        int stride = options_.stride;
        if (stride == 0) stride = ranks_[group[0]].threads > 0 && fits(width) ? width : 1;
        if (!fits(stride))
            return leaveUnbound(group,
                                fmt::format("-pinoffset {} with a stride of {} leads beyond the {} allowed CPUs, "
                                            "so no thread is pinned. The offset counts among those.",
                                            offset, stride, cpus.size()));
        int place = offset;
        for (int k = 0; k < std::ssize(group); ++k) {
            int threads = ranks_[group[k]].threads;
            if (threads == 0) threads = evenShare(divideUp(room, stride), k, static_cast<int>(group.size())).size();
            CpuShare& share = shares[group[k]] = {{}, threads, Binding::Pinned, ""};
            for (; std::ssize(share.cpus) < threads; place += stride) share.cpus.push_back(cpus.at(place));
        }
    }

    /// Gives each rank CPUs near its GPU. Returns false, and gives none, if those overlap in part or are too few.
    bool divideNearGpus(const Group& group) {
        const std::vector<Group> neighbours = groupBy(group, [&](int rank) { return nearOf(rank); });
        CpuSet taken;
        for (const Group& sharers : neighbours) {
            const CpuSet near = nearOf(sharers[0]);
            if ((near & taken).any() || demandOf(sharers) > static_cast<int>(near.count())) return false;
            taken |= near;
        }
        for (const Group& sharers : neighbours) divide(sharers, nearOf(sharers[0]));
        return true;
    }

    /// Sorts the ranks by where their GPUs are, so that an even division still puts most threads near their GPU.
    Group inOrderOfGpus(Group group) const {
        const std::vector<int> cpus = cpusIn(machine_.coresWithin(ranks_[group[0]].allowed));
        std::ranges::stable_sort(group, {}, [&](int rank) {
            return std::ranges::find_if(cpus, [&](int cpu) { return ranks_[rank].near[cpu]; });
        });
        return group;
    }

    /// Divides `pool` in proportion to the ranks' threads, and in whole cores if that gives each rank enough.
    void divide(const Group& group, const CpuSet& pool) {
        std::vector<Core> units = machine_.coresWithin(pool);
        if (divideUnits(group, units)) return;
        const std::vector<int> cpus = cpusIn(units);
        units.clear();
        for (const int cpu : cpus) units.push_back({cpu});
        divideUnits(group, units);
    }

    bool divideUnits(const Group& group, const std::vector<Core>& units) {
        const auto boundary = [&](int demand) { return units.begin() + std::ssize(units) * demand / demandOf(group); };
        int before = 0;
        for (const int rank : group) {
            const int demand = demandOf({rank});
            const std::vector<int> cpus = cpusIn({boundary(before), boundary(before + demand)});
            if (std::ssize(cpus) < demand) return false;
            shares[rank] = settle(ranks_[rank], cpus);
            before += demand;
        }
        return true;
    }

    /// Decides how a rank uses `cpus`, which no other rank gets.
    CpuShare settle(const RankNeeds& rank, std::vector<int> cpus) const {
        const int threads = rank.threads > 0 ? rank.threads : static_cast<int>(cpus.size());
        if (options_.pinning == Pinning::Off)
            return {cpusIn(machine_.coresWithin(rank.allowed)), threads, Binding::Inherited, ""};
        if (options_.pinning == Pinning::Auto && threads < std::ssize(cpus))
            return {cpus, threads, Binding::Confined, ""};
        if (const std::vector<Core> cores = machine_.coresWithin(setOf(cpus)); threads <= std::ssize(cores))
            std::ranges::transform(cores, cpus.begin(), [](const Core& core) { return core.front(); });
        cpus.resize(threads);
        return {cpus, threads, Binding::Pinned, ""};
    }

    const Machine& machine_;
    const std::vector<RankNeeds>& ranks_;
    const PinOptions& options_;
};

} // namespace

std::vector<int> dealGpus(const std::vector<CpuSet>& allowedOfRank, const std::vector<CpuSet>& nearGpu) {
    const auto ranks = static_cast<int>(allowedOfRank.size()), gpus = static_cast<int>(nearGpu.size());
    std::vector<int> dealt(ranks, -1), load(gpus, 0);
    const auto isNear = [&](int rank, int gpu) { return (allowedOfRank[rank] & nearGpu[gpu]).any(); };
    for (int rank = 0; rank < ranks; ++rank)
        if (const int gpu = gpus * rank / ranks; isNear(rank, gpu)) ++load[dealt[rank] = gpu];
    // An idle GPU far away is worth more than a busy one nearby. Ranks that can have a near one choose first.
    for (const bool mustBeNear : {true, false})
        for (int rank = 0; rank < ranks; ++rank) {
            const int lightest = std::ranges::min(load);
            for (int gpu = 0; gpu < gpus && dealt[rank] < 0; ++gpu)
                if (mustBeNear ? isNear(rank, gpu) && load[gpu] < std::max(ranks / gpus, lightest + 1)
                               : load[gpu] == lightest)
                    ++load[dealt[rank] = gpu];
        }
    return dealt;
}

std::vector<CpuShare> shareCpus(const Machine& machine, const std::vector<RankNeeds>& ranks,
                                const PinOptions& options) {
    Group all(ranks.size());
    std::iota(all.begin(), all.end(), 0);
    CpuDealer dealer(machine, ranks, options);
    for (const Group& group : groupBy(all, [&](int rank) { return ranks[rank].allowed; })) dealer.deal(group);
    return dealer.shares;
}

} // namespace mdmini
