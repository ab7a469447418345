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
    if (device_.usesOneStream()) return device_.queue();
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
    close(forPairs_);
}

void GpuShortRange::addBeside(SideChain chain, const std::function<void()>& work) {
    if (device_.options().domainsOnGpu > 1) return work(); // Streams are scarce; see `usesOneStream`.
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

void GpuShortRange::addPairs(StepWork work) {
    const PairInput input = pairs_.pairInput();
    const kernels::Queue queue = open(forPairs_);
    if (work.prune) device_.timed(Part::Prune, [&] { kernels::prune(queue, input.particles, input.lists); });
    device_.timed(Part::Pair, [&] { kernels::addPairForces(queue, input, work.energy ? &sums_ : nullptr); });
}

} // namespace mdmini
