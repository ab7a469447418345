#pragma once

#include "device/gpu/gpu_device.h"
#include "engine/domain_arrays.h"

namespace mdmini {

/// Pair lists, pair forces and bonded terms on a GPU. They run beside the main stream, which
/// carries the mesh's chain of short kernels and the exchanges with other ranks.
class GpuShortRange {
public:
    GpuShortRange(GpuDevice& device, const DomainArrays<GpuDevice>& arrays) : device_(device), arrays_(arrays) {}

    void search(Zone zone) const;

    /// What is added from now on waits only for what the main stream has queued so far.
    void fork();
    /// The main stream waits for all that was added.
    void join();

    void addBonded(StepWork work);
    void addPairs(Zone zone, StepWork work);

private:
    struct Branch {
        Stream stream = makeStream(Priority::Low);
        CudaEvent done = makeEvent();
        bool isOpen = false;
    };

    kernels::Queue open(Branch& branch);

    GpuDevice& device_;
    const DomainArrays<GpuDevice>& arrays_;
    CudaEvent forked_ = makeEvent();
    Branch homePairs_, others_;
};

} // namespace mdmini
