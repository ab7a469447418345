// This file computes the short-range forces on the CPU.
#pragma once

#include "device/cpu/cpu_device.h"
#include "forces/bonded/bonded_arrays.h"
#include "forces/bonded/cpu_bonded.h"
#include "forces/pairs/cpu_pairs.h"
#include "forces/pairs/pair_arrays.h"

namespace mdmini {

/// This class runs the pair search, pair forces and bonded terms on the CPU. Between two searches a thread keeps the
/// same run of clusters, so their lists stay in its cache and it adds forces to only a part of the atoms.
class CpuShortRange {
public:
    CpuShortRange(CpuDevice& device, const PairArrays<CpuDevice>& pairs, const BondedArrays<CpuDevice>& bonded,
                  const GlobalSums& sums)
        : device_(device), pairs_(pairs), bonded_(bonded), sums_(sums), workers_(device.threads()) {}

    /// Makes the outer lists.
    void search(const std::function<void()>& meanwhile);

    // Forces are added between these two calls.
    static void fork() {}
    void join();

    static void addHomePairs(StepWork /*work*/) {} // The threads' shares span the halo too.
    void addPairs(StepWork work);
    void addBonded(StepWork work);
    static void addBeside(SideChain /*chain*/, const std::function<void()>& work) { work(); }

private:
    static constexpr int blockSlots = BondedTask::blockSlots;

    /// Each thread adds to an array of its own, which is far cheaper than atomic additions.
    struct Worker {
        std::vector<Float4> forces;        // zero between steps
        std::vector<std::uint8_t> touches; // per block of slots
        Span clusters{};
    };

    int slotCount() const { return pairs_.atoms().slotCount(); }
    Worker& ownWorker() { return workers_[omp_get_thread_num()]; }
    void shareClusters(const PairLists& lists);
    void noteNeighbours(const PairLists& lists);

    CpuDevice& device_;
    const PairArrays<CpuDevice>& pairs_;
    const BondedArrays<CpuDevice>& bonded_;
    GlobalSums sums_;
    PairKernels kernels_ = pickForCpu([]<SimdLevel Level>() { return pairKernels<Level>(); });
    decltype(&addBondedBatch<SimdLevel::Baseline>) addBatch_ =
        pickForCpu([]<SimdLevel Level>() { return addBondedBatch<Level>; });
    std::vector<Worker> workers_;
};

} // namespace mdmini
