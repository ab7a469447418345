// This file queues the short-range forces on a GPU.
#pragma once

#include "device/gpu/gpu_device.h"
#include "forces/bonded/bonded_arrays.h"
#include "forces/pairs/pair_arrays.h"

namespace mdmini {

/// This class runs the pair search, pair forces and bonded terms on a GPU. The forces run beside the main stream, which
/// carries the mesh's chain of short kernels and the exchanges with other ranks.
class GpuShortRange {
public:
    GpuShortRange(GpuDevice& device, const PairArrays<GpuDevice>& pairs, const BondedArrays<GpuDevice>& bonded,
                  const GlobalSums& sums)
        : device_(device), pairs_(pairs), bonded_(bonded), sums_(sums) {}

    /// What `meanwhile` queues on the main stream runs beside the search.
    void search(const std::function<void()>& meanwhile);

    /// What is added from now on waits only for what the main stream has queued so far.
    void fork();
    /// Makes the main stream wait for all that was added.
    void join();

    /// A rank with a halo must call this first. These pairs need none, and are computed while it travels.
    void addHomePairs(StepWork work);
    /// Adds all other pairs.
    void addPairs(StepWork work);
    void addBonded(StepWork work);
    /// What `work` queues on the device runs beside all the rest.
    void addBeside(SideChain chain, const std::function<void()>& work);

private:
    struct Branch {
        Priority priority;
        int mostDomains; // With more on one GPU, its work stays on the main stream.
        Stream stream{}; // It is made when it is first needed.
        CudaEvent done = makeEvent();
        bool isOpen = false;
    };

    kernels::Queue open(Branch& branch);
    void close(Branch& branch);
    bool prunesInTurns() const;
    void addPairsOf(Span clusters, Branch& branch, StepWork work);

    GpuDevice& device_;
    const PairArrays<GpuDevice>& pairs_;
    const BondedArrays<GpuDevice>& bonded_;
    GlobalSums sums_;
    CudaEvent forked_ = makeEvent();
    // Domains wait for each other, and so must not have more streams than their GPU has queues.
    Branch forPairs_{Priority::Low, 8}, forBonded_{Priority::Low, 8}, forPruning_{Priority::High, 1};
    std::array<Branch, 3> forChains_{{{Priority::High, 1}, {Priority::High, 1}, {Priority::High, 1}}};
    int multiprocessors_ = device_.multiprocessorCount();
};

} // namespace mdmini
