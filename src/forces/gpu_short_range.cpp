#include "forces/gpu_short_range.h"

#include <utility>

#include "kernels/bonded.h"
#include "kernels/pair_forces.h"
#include "kernels/pair_prune.h"
#include "kernels/pair_search.h"

namespace mdmini {

void GpuShortRange::search(const std::function<void()>& meanwhile) {
    fork();
    meanwhile();
    kernels::search(open(forPairs_), pairs_.searchInput());
    join();
}

void GpuShortRange::fork() { check(cudaEventRecord(forked_.get(), device_.stream()), "forking a stream"); }

kernels::Queue GpuShortRange::open(Branch& branch) {
    // Where other simulations fill the GPU, a second stream gains nothing, and makes a graph slower to launch.
    const DeviceOptions& options = device_.options();
    if (device_.isSampling() || options.isShared || options.domainsOnGpu > branch.mostDomains) return device_.queue();
    if (!branch.stream) branch.stream = makeStream(branch.priority);
    check(cudaStreamWaitEvent(branch.stream.get(), forked_.get()), "forking a stream");
    branch.isOpen = true;
    return {branch.stream.get()};
}

void GpuShortRange::close(Branch& branch) {
    if (!std::exchange(branch.isOpen, false)) return;
    check(cudaEventRecord(branch.done.get(), branch.stream.get()), "joining a stream");
    check(cudaStreamWaitEvent(device_.stream(), branch.done.get()), "joining a stream");
}

void GpuShortRange::join() {
    for (Branch& branch : forChains_) close(branch);
    close(forBonded_);
    close(forPruning_);
    close(forPairs_);
}

void GpuShortRange::addBeside(SideChain chain, const std::function<void()>& work) {
    kernels::Queue queue = open(forChains_.at(static_cast<std::size_t>(chain)));
    queue.startsEarly = device_.queue().startsEarly;
    device_.queueOn(queue, work);
}

void GpuShortRange::addBonded(StepWork work) {
    if (bonded_.batches.items().room == 0) return;
    device_.timed(Part::Bonded, [&] {
        kernels::addBondedForces(open(forBonded_), bonded_.view(pairs_.atoms().particles()),
                                 work.energy ? &sums_ : nullptr);
    });
}

void GpuShortRange::addHomePairs(StepWork work) {
    addPairsOf({0, pairs_.pairInput().lists.homeClusters}, forPairs_, work);
}

void GpuShortRange::addPairs(StepWork work) {
    const PairLists lists = pairs_.pairInput().lists;
    const int count = lists.clusterCount;
    if (lists.homeClusters < count) return addPairsOf({lists.homeClusters, count}, forBonded_, work);
    if (work.search || !prunesInTurns()) return addPairsOf({0, count}, forPairs_, work);

    const auto startOf = [&](int turn) { return count * turn / pairs_.plan().innerLifetime; };
    const Span due{startOf(work.innerAge), startOf(work.innerAge + 1)};
    work.prune = true;
    addPairsOf(due, forPruning_, work);
    work.prune = false;
    addPairsOf({due.end, count + due.begin}, forPairs_, work);
}

/// In a system of middle size, a share of the lists can be pruned on every step while the mesh's kernels leave the GPU
/// half idle. In a smaller one that would outlast them, and a larger one keeps the GPU busy anyway. With -reprod the
/// lists must not depend on the GPU.
bool GpuShortRange::prunesInTurns() const {
    constexpr Span clustersPerMultiprocessor{16, 64};
    const PairInput input = pairs_.pairInput();
    return clustersPerMultiprocessor.contains(input.lists.clusterCount / multiprocessors_) &&
           pairs_.plan().innerLifetime < pairs_.plan().outerLifetime &&
           input.law.coulombKernel != CoulombKernel::ReactionField && !device_.sharesGpu() && !sums_.exact;
}

void GpuShortRange::addPairsOf(Span clusters, Branch& branch, StepWork work) {
    if (clusters.size() == 0) return;
    const PairInput input = pairs_.pairInput();
    const kernels::Queue queue = open(branch);
    if (work.prune)
        device_.timed(Part::Prune, [&] { kernels::prune(queue, input.particles, input.lists, clusters, work.search); });
    device_.timed(Part::Pair, [&] { kernels::addPairForces(queue, input, clusters, work.energy ? &sums_ : nullptr); });
}

} // namespace mdmini
