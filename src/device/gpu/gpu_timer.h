// This file measures how long kernels and parts of a step take on a GPU.
#pragma once

#include "device/gpu/cuda.h"
#include "device/timings.h"
#include "kernels/queue.h"

namespace mdmini {

/// Times work on the GPU by an event on either side, and adds the results up once they are known.
class GpuTimer final : public kernels::KernelWatcher {
public:
    explicit GpuTimer(Timings& timings) : timings_(timings) {}

    void time(cudaStream_t stream, PartTime& account, const std::function<void()>& queue);
    void watch(cudaStream_t stream, std::string_view kernel, const std::function<void()>& launch) override;
    /// Waits for all that was timed.
    void collect();

private:
    struct Sample {
        PartTime* account;
        CudaEvent start = makeEvent(cudaEventDefault), stop = makeEvent(cudaEventDefault);
    };

    Timings& timings_;
    std::vector<Sample> samples_;
};

} // namespace mdmini
