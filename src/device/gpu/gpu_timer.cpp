#include "device/gpu/gpu_timer.h"

#include <utility>

namespace mdmini {

void GpuTimer::time(cudaStream_t stream, PartTime& account, const std::function<void()>& queue) {
    Sample sample{&account};
    check(cudaEventRecord(sample.start.get(), stream), "timing a kernel");
    queue();
    check(cudaEventRecord(sample.stop.get(), stream), "timing a kernel");
    samples_.push_back(std::move(sample));
}

void GpuTimer::watch(cudaStream_t stream, std::string_view kernel, const std::function<void()>& launch) {
    PartTime& account = timings_.kernels[kernel];
    ++account.calls;
    time(stream, account, launch);
}

void GpuTimer::collect() {
    for (const Sample& sample : std::exchange(samples_, {})) {
        float milliseconds = 0;
        check(cudaEventSynchronize(sample.stop.get()), "running a step");
        check(cudaEventElapsedTime(&milliseconds, sample.start.get(), sample.stop.get()), "timing a kernel");
        ++sample.account->timedCalls;
        sample.account->timedSeconds += milliseconds / 1000;
    }
}

} // namespace mdmini
