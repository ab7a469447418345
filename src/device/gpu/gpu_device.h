// A GPU as a ComputeDevice (device/device.h): operations are queued on a stream, and repeated batches become graphs.
#pragma once

#include <map>

#include "device/copy_words.h"
#include "device/gpu/gpu_memory.h"
#include "device/gpu/gpu_timer.h"
#include "kernels/operations.h"

namespace mdmini {

class GpuDevice : public GpuMemory {
public:
    template <class T> using Array = DeviceArray<T>;
    template <class T> using Mirror = PinnedArray<T>;
    struct Event {
        CudaEvent handle = makeEvent();
    };

    static constexpr bool queues = true;

    explicit GpuDevice(const DeviceOptions& options);

    const DeviceOptions& options() const { return options_; }
    std::string describe() const;
    const kernels::Queue& queue() const { return queue_; }
    const kernels::Queue* gpuQueue() const { return &queue_; }
    /// The kernels of `work` go to another queue.
    void queueOn(kernels::Queue other, const std::function<void()>& work);

    template <class Op> void forEach(Items items, const Op& op) {
        if (items.room > 0) kernels::forEach(queue(), items, op);
    }
    template <class Op> void sum(Items items, const Op& op, const GlobalSums& sums, int column) {
        if (items.room > 0) kernels::sum(queue(), items, op, sums, column);
    }
    template <class Op> void forEachTeam(Teams teams, const Op& op, const GlobalSums& sums, int column) {
        if (teams.items.room > 0) kernels::forEachTeam(queue(), teams, op, sums, column);
    }
    void sumBefore(const Array<int>& values, const Array<int>& sums);

    template <class T> void copy(const Array<T>& to, const Array<T>& from) {
        requireRoom(to.size(), from.size());
        queueCopy(to.data(), from.data(), from.bytes());
    }
    template <class T> void upload(const Array<T>& to, const std::vector<T>& from) {
        requireRoom(to.size(), from.size());
        transferStaged(to.data(), from.data(), from.size() * sizeof(T), cudaMemcpyHostToDevice);
    }
    template <class T> std::vector<T> download(const Array<T>& from) {
        std::vector<T> values(from.size());
        transferStaged(values.data(), from.data(), from.bytes(), cudaMemcpyDeviceToHost);
        return values;
    }
    template <class T> void fetch(Mirror<T>& to, const Array<T>& from, std::size_t count) {
        requireRoom(from.size(), count);
        to.reserve(count);
        // The copy engine takes several microseconds to take over from a kernel, and as many to hand back.
        constexpr std::size_t fewBytes = 4096;
        if (count * sizeof(T) <= fewBytes) copyWords(*this, to.data(), from.data(), count);
        else queueCopy(to.data(), from.data(), count * sizeof(T));
    }

    void transfer(void* to, const void* from, std::size_t bytes) {
        queueCopy(to, from, bytes);
        synchronise();
    }
    void queueCopy(void* to, const void* from, std::size_t bytes) const;
    void synchronise();

    void beginBatch();
    /// From the second time that a key is seen, this is one graph launch.
    void replay(const std::vector<StepWork>& key, const std::function<void()>& work);
    /// Waits for the device and drops all graphs, so that arrays may be replaced.
    void forgetRecordings();
    /// Does the same without waiting.
    void dropRecordings() { recordings_.clear(); }
    bool isRecording() const { return isRecording_; }
    /// This is for steps in which the host exchanges data with other ranks.
    void forbidGraphs() { options_.graphs = false; }
    /// This is for graphs whose kernels wait for other ranks. While one of them is launched and another is not, any
    /// call that waits for the whole GPU, such as freeing memory, would wait for ever. So `meet` comes before and after
    /// each launch.
    void launchTogether(std::function<void()> meet) { meet_ = std::move(meet); }
    void record(const Event& event) const;
    void wait(const Event& event);

    /// While this holds, parts are being timed, and must all go on `stream()`.
    bool isSampling() const { return samplesLeft_ > 0 || options_.timesKernels; }
    /// Tells whether other simulations or domains of this process run on the same GPU.
    bool sharesGpu() const { return options_.isShared || options_.domainsOnGpu > 1; }
    int multiprocessorCount() const;
    void timed(Part part, const std::function<void()>& work);
    Timings& timings();
    void countBytesSent(std::size_t bytes) { timings_.bytesSent += static_cast<std::int64_t>(bytes); }

private:
    struct Recording {
        GraphExec graph;
        Timings calls;
    };

    void transferStaged(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction);

    DeviceOptions options_;
    DeviceArray<std::byte> scratch_;
    PinnedArray<std::byte> staging_;
    bool isRecording_ = false;
    std::function<void()> meet_;
    std::map<std::vector<StepWork>, Recording> recordings_;
    std::int64_t batches_ = 0;
    int samplesLeft_ = 0;
    Timings timings_;
    GpuTimer timer_{timings_};
    kernels::Queue queue_{stream(), options_.timesKernels ? &timer_ : nullptr, kernels::canStartEarly()};
};

static_assert(ComputeDevice<GpuDevice>);

} // namespace mdmini
