#include "device/gpu/gpu_device.h"

#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "hardware/profiler.h"
#include "kernels/sort.h"

namespace mdmini {

GpuDevice::GpuDevice(const DeviceOptions& options)
    : GpuMemory(options.gpu.value(),
                options.smShare ? makeSmShare(*options.gpu, *options.smShare, options.domainsOnGpu) : nullptr),
      options_(options) {
    // There may be more simulations than cores, so one that waits must let the others queue their steps.
    if (options.isShared) check(cudaSetDeviceFlags(cudaDeviceScheduleYield), "starting");
}

std::string GpuDevice::describe() const {
    return fmt::format("Every part of the step runs on GPU {}: search, pair, mesh and bonded forces, virtual sites, "
                       "update, constraints and coupling.",
                       *options_.gpu);
}

int GpuDevice::multiprocessorCount() const {
    int count = 0;
    check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, options_.gpu.value()), "describing itself");
    return count;
}

void GpuDevice::sumBefore(const Array<int>& values, const Array<int>& sums) {
    const auto count = static_cast<int>(values.size());
    std::size_t bytes = 0;
    check(kernels::sumBefore(queue(), values.data(), sums.data(), count, nullptr, bytes), "planning a prefix sum");
    if (bytes > scratch_.bytes()) { // No graph is being recorded, since each has run once before.
        synchronise();
        scratch_ = {*this, "scratch of a prefix sum", bytes + bytes / 8};
    }
    check(kernels::sumBefore(queue(), values.data(), sums.data(), count, scratch_.data(), bytes),
          "making a prefix sum");
}

void GpuDevice::queueOn(kernels::Queue other, const std::function<void()>& work) {
    std::swap(queue_, other);
    work();
    std::swap(queue_, other);
}

void GpuDevice::beginBatch() {
    // The first batch warms the GPU up, so the sample is the second, and then so few that they cost no time.
    constexpr int batchesPerSample = 1000, partsPerSample = 200;
    samplesLeft_ = batches_++ % batchesPerSample == 1 ? partsPerSample : 0;
    if (isSampling()) timer_.collect();
}

void GpuDevice::replay(const std::vector<StepWork>& key, const std::function<void()>& work) {
    constexpr std::size_t mostRecordings = 256; // odd output intervals can give patterns without end
    const auto found = recordings_.find(key);
    if (found == recordings_.end() || isSampling() || !options_.graphs) {
        if (recordings_.size() < mostRecordings) recordings_.try_emplace(key);
        return work();
    }
    Recording& recording = found->second;
    if (!recording.graph) {
        std::swap(timings_, recording.calls);
        beginCapture(stream());
        isRecording_ = true;
        work();
        isRecording_ = false;
        recording.graph = endCapture(stream());
        if (meet_) check(cudaGraphUpload(recording.graph.get(), stream()), "preparing a graph"); // It allocates memory.
        std::swap(timings_, recording.calls);
    }
    const ProfilerRange range("graph");
    if (meet_) meet_();
    check(cudaGraphLaunch(recording.graph.get(), stream()), "starting a graph");
    if (meet_) meet_();
    timings_.bytesSent += recording.calls.bytesSent;
    for (std::size_t k = 0; k < timings_.parts.size(); ++k) timings_.parts[k].calls += recording.calls.parts[k].calls;
}

void GpuDevice::forgetRecordings() {
    synchronise();
    dropRecordings();
}

void GpuDevice::record(const Event& event) const {
    check(cudaEventRecord(event.handle.get(), stream()), "recording an event");
}

void GpuDevice::wait(const Event& event) {
    const ProfilerRange range("wait");
    const Stopwatch watch;
    check(cudaEventSynchronize(event.handle.get()), "running a step");
    timings_.waitingSeconds += watch.seconds();
}

void GpuDevice::timed(Part part, const std::function<void()>& work) {
    const ProfilerRange range(nameOf(part).range);
    ++timings_[part].calls;
    if (!isSampling()) return work();
    timer_.time(stream(), timings_[part], work);
    --samplesLeft_;
}

Timings& GpuDevice::timings() {
    timer_.collect();
    return timings_;
}

void GpuDevice::queueCopy(void* to, const void* from, std::size_t bytes) const {
    if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying");
}

/// CUDA has threads take turns at copies of pageable memory, which holds up replicas that swap their states.
void GpuDevice::transferStaged(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) {
    constexpr std::size_t mostBytes = std::size_t{2} << 20U;
    if (bytes == 0 || bytes > mostBytes || !options_.isShared) return transfer(to, from, bytes);
    staging_.reserve(mostBytes);
    if (direction == cudaMemcpyHostToDevice) return transfer(to, std::memcpy(staging_.data(), from, bytes), bytes);
    transfer(staging_.data(), from, bytes);
    std::memcpy(to, staging_.data(), bytes);
}

void GpuDevice::synchronise() {
    const Stopwatch watch;
    check(cudaStreamSynchronize(stream()), "running a step");
    timings_.waitingSeconds += watch.seconds();
}

} // namespace mdmini
