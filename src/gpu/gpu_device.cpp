#include "gpu/gpu_device.h"

#include <bit>
#include <utility>

#include <fmt/format.h>

#include "gpu/fft.h"

namespace mdmini {

GpuDevice::GpuDevice(const Options& options) : options_(options) {
    check(cudaSetDevice(options.id), "starting");
    stream_ = makeStream(Priority::High);
}

std::string GpuDevice::describe() const {
    return fmt::format("Every part of the step runs on GPU {}: search, pair, mesh and bonded forces, virtual sites, "
                       "update, constraints and coupling.",
                       options_.id);
}

IVec3 GpuDevice::chooseMeshSize(const MeshLaw& law) const {
    return options_.tuneMesh ? fastestMeshSize(law, stream()) : law.size;
}

void GpuDevice::sortPairs(const Array<unsigned>& keys, const Array<int>& values, const Array<unsigned>& sortedKeys,
                          const Array<int>& sortedValues, unsigned keyLimit) {
    if (keys.size() == 0) return;
    const kernels::SortJob job{keys.data(),
                               values.data(),
                               sortedKeys.data(),
                               sortedValues.data(),
                               static_cast<int>(keys.size()),
                               static_cast<int>(std::bit_width(keyLimit))};
    std::size_t bytes = 0;
    check(kernels::sortPairs(stream(), job, nullptr, bytes), "planning a sort");
    if (bytes > sortScratch_.bytes()) { // never while a graph is recorded, since each has run once before
        synchronise();
        sortScratch_ = {"sort scratch", bytes + bytes / 8};
    }
    check(kernels::sortPairs(stream(), job, sortScratch_.data(), bytes), "sorting");
}

void GpuDevice::beginBatch() {
    // The first batch loads kernels, so the sample is the second, and then so few that they cost no time.
    constexpr int batchesPerSample = 1000, partsPerSample = 200;
    samplesLeft_ = batches_++ % batchesPerSample == 1 ? partsPerSample : 0;
    if (isSampling()) collectSamples();
}

void GpuDevice::replay(const std::vector<StepWork>& key, const std::function<void()>& queue) {
    constexpr std::size_t mostRecordings = 256; // odd output intervals can give patterns without end
    const auto found = recordings_.find(key);
    if (found == recordings_.end() || isSampling()) {
        if (recordings_.size() < mostRecordings) recordings_.try_emplace(key);
        queue();
        check(cudaGetLastError(), "starting a kernel");
        return;
    }
    Recording& recording = found->second;
    if (!recording.graph) {
        std::swap(timings_, recording.calls);
        beginCapture(stream());
        queue();
        recording.graph = endCapture(stream());
        std::swap(timings_, recording.calls);
    }
    check(cudaGraphLaunch(recording.graph.get(), stream()), "starting a graph");
    for (std::size_t k = 0; k < timings_.parts.size(); ++k) timings_.parts[k].calls += recording.calls.parts[k].calls;
}

void GpuDevice::forgetRecordings() {
    synchronise();
    recordings_.clear();
}

void GpuDevice::record(const Event& event) const {
    check(cudaEventRecord(event.handle.get(), stream()), "recording an event");
}

void GpuDevice::wait(const Event& event) {
    const Stopwatch watch;
    check(cudaEventSynchronize(event.handle.get()), "running a step");
    timings_.waitingSeconds += watch.seconds();
}

void GpuDevice::timed(Part part, const std::function<void()>& queue) {
    ++timings_[part].calls;
    if (!isSampling()) return queue();
    Sample sample{part};
    check(cudaEventRecord(sample.start.get(), stream()), "timing a kernel");
    queue();
    check(cudaEventRecord(sample.stop.get(), stream()), "timing a kernel");
    samples_.push_back(std::move(sample));
    --samplesLeft_;
}

Timings& GpuDevice::timings() {
    collectSamples();
    return timings_;
}

void GpuDevice::collectSamples() {
    for (const Sample& sample : std::exchange(samples_, {})) {
        float milliseconds = 0;
        check(cudaEventSynchronize(sample.stop.get()), "running a step");
        check(cudaEventElapsedTime(&milliseconds, sample.start.get(), sample.stop.get()), "timing a kernel");
        ++timings_[sample.part].timedCalls;
        timings_[sample.part].timedSeconds += milliseconds / 1000;
    }
}

void GpuDevice::queueCopy(void* to, const void* from, std::size_t bytes) const {
    if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying");
}

void GpuDevice::synchronise() {
    const Stopwatch watch;
    check(cudaStreamSynchronize(stream()), "running a step");
    timings_.waitingSeconds += watch.seconds();
}

} // namespace mdmini
