#include "forces/cpu_short_range.h"

#include <utility>

#include "base/thread_failure.h"

namespace mdmini {
namespace {

MD_MULTIVERSION SectionSizes listNeighbours(const SearchInput& input, int cluster, const OuterList list) {
    std::array<int, 3> sizes{};
    const Neighbourhood near(input, cluster);
    for (int shift = 0; shift < shiftCount; ++shift) {
        const ColumnWindow window = near.window(shift);
        const Vec3 offset = input.particles.cell->shifts[shift].xyz();
        for (int column = 0; column < window.count; ++column) {
            const Span slots = near.candidates(window, column);
            for (int slot = slots.begin; slot < slots.end; ++slot) {
                const auto [section, mask] = near.classify({input.particles, slot}, offset);
                if (section != Section::OutOfReach)
                    list.store(section, sizes[static_cast<int>(section)]++, ListEntry::of(slot, shift), mask);
            }
        }
    }
    return {sizes[0], sizes[1], sizes[2]};
}

void searchCluster(const SearchInput& input, int cluster) {
    input.makeList(
        cluster, true, [&](int room) { return input.lists.takeOuter(room); },
        [&](const OuterList& list) { return listNeighbours(input, cluster, list); });
}

} // namespace

void CpuShortRange::search(const std::function<void()>& meanwhile) {
    meanwhile();
    const SearchInput input = pairs_.searchInput();
    ThreadFailure failure;
#pragma omp parallel
    {
#pragma omp for schedule(dynamic, 8)
        for (int cluster = 0; cluster < input.lists.clusterCount; ++cluster) searchCluster(input, cluster);
#pragma omp single
        shareClusters(input.lists);
        failure.guard([&] { noteNeighbours(input.lists); });
    }
    failure.rethrow();
}

/// Gives each thread a run of clusters of about the same cost.
void CpuShortRange::shareClusters(const PairLists& lists) {
    const auto costOf = [&](int cluster) {
        const SectionSizes sizes = lists.outerSizes[cluster];
        return sizes.total() == 0 ? 0 : 100 + 8 * sizes.masked + 5 * sizes.withLj + 4 * sizes.chargeOnly;
    };
    std::int64_t total = 0, shared = 0;
    for (int cluster = 0; cluster < lists.clusterCount; ++cluster) total += costOf(cluster);
    int next = 0;
    for (int thread = 0; thread < std::ssize(workers_); ++thread) {
        const int first = next;
        while (next < lists.clusterCount && shared * std::ssize(workers_) <= total * (thread + 1))
            shared += costOf(next++);
        workers_[thread].clusters = {first, next};
    }
}

/// Finds the slots that the calling thread will add to.
void CpuShortRange::noteNeighbours(const PairLists& lists) {
    Worker& worker = ownWorker();
    worker.touches.assign(divideUp(slotCount(), blockSlots), 0);
    worker.forces.resize(worker.touches.size() * blockSlots);
    std::uint8_t* touches = worker.touches.data();
    const Span own = worker.clusters;
    for (int cluster = own.begin; cluster < own.end; ++cluster) {
        const SectionSizes sizes = lists.outerSizes[cluster];
        touches[cluster * clusterSize / blockSlots] = 1;
        const OuterList list = lists.outerOf(cluster);
        for (int k = 0; k < sizes.total(); ++k) touches[list.entry(sizes, k).slot() / blockSlots] = 1;
    }
}

void CpuShortRange::join() {
    Float4* forces = pairs_.atoms().particles().f;
    device_.timed(Part::Reduce, [&] {
#pragma omp parallel
        {
            const Span blocks = ownShare(divideUp(slotCount(), blockSlots));
            for (Worker& worker : workers_)
                for (int block = blocks.begin; block < blocks.end; ++block) {
                    if (worker.touches[block] == 0) continue;
                    Float4 *total = forces + block * blockSlots, *part = &worker.forces[block * blockSlots];
                    for (int k = 0; k < std::min(int{blockSlots}, slotCount() - block * blockSlots); ++k) {
                        total[k] = {total[k].x + part[k].x, total[k].y + part[k].y, total[k].z + part[k].z,
                                    total[k].w + part[k].w};
                        part[k] = {};
                    }
                }
        }
    });
}

void CpuShortRange::addBonded(StepWork work) {
    const BondedTerms terms = bonded_.view(pairs_.atoms().particles());
    device_.timed(Part::Bonded, [&] {
#pragma omp parallel if (terms.batches.size() > 0)
        {
            BondedSums sums{};
            const BondedTask task{ownWorker().forces.data(), ownWorker().touches.data(), work.energy ? &sums : nullptr};
#pragma omp for schedule(static, 4) nowait
            for (int k = 0; k < terms.batches.size(); ++k) addBatch_(terms, terms.batches[k], task);
            if (work.energy) postValues(sums_, 0, sums);
        }
    });
}

void CpuShortRange::addPairs(StepWork work) {
    const PairInput input = pairs_.pairInput();

    if (work.prune) {
        device_.timed(Part::Prune, [&] {
#pragma omp parallel
            kernels_.prune(input.particles, input.lists, ownWorker().clusters);
        });
    }
    device_.timed(Part::Pair, [&] {
#pragma omp parallel
        {
            Worker& worker = ownWorker();
            const PairSums sums = kernels_.addForces(input, {worker.clusters, worker.forces.data()}, work.energy);

            if (work.energy) postValues(sums_, sum::virial, sums);
        }
    });
}

} // namespace mdmini
