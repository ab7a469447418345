#pragma once

#include "cpu/cpu_device.h"
#include "step/storage.h"

namespace mdmini {

/// Pair lists, pair forces and bonded terms on the CPU.
class CpuShortRange {
public:
    CpuShortRange(CpuDevice& device, const Storage<CpuDevice>& storage) : device_(device), storage_(storage) {}

    void search(Zone zone) const;

    // Forces are added between these two calls.
    void fork();
    void join();

    void addBonded(StepWork work);
    void addPairs(Zone zone, StepWork work);

private:
    Float4* ownForces();

    CpuDevice& device_;
    const Storage<CpuDevice>& storage_;
    /// Threads after the first add to arrays of their own, which is far cheaper than atomic additions.
    std::vector<std::vector<Float4>> threadForces_;
};

} // namespace mdmini
