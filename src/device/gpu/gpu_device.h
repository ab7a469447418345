// A GPU as a device for engine/stepper.h: operations are queued on a stream, and repeated batches become graphs.
#pragma once

#include <functional>
#include <map>

#include "device/gpu/cuda.h"
#include "device/gpu/gpu_timer.h"
#include "engine/gpu_backend.h"
#include "kernels.h"

namespace mdmini {

class GpuPme;
class GpuShortRange;
class GpuTransport;

class GpuDevice {
public:
    using Options = GpuOptions;
    using ShortRange = GpuShortRange;
    using Mesh = GpuPme;
    using Link = GpuTransport;
    template <class T> using Array = DeviceArray<T>;
    template <class T> using Mirror = PinnedArray<T>;
    struct Event {
        CudaEvent handle = makeEvent();
    };

    static constexpr bool queues = true;
    /// In nm; see Margins. A partition takes the host as long as hundreds of steps take a GPU. The time
    /// between two grows with the square of the slack, and a wide domain can afford more.
    static double haloSlack(double domainWidth) { return std::clamp(domainWidth / 2.5, 1.2, 3.2); }
    static void recycleMemory() { recycleDeviceMemory(); }

    explicit GpuDevice(const Options& options);

    const Options& options() const { return options_; }
    std::string describe() const;
    IVec3 chooseMeshSize(const PmeSettings& settings) const;
    /// Carries the step's longest chain, so it has the higher priority.
    cudaStream_t stream() const { return stream_.get(); }
    kernels::Queue queue() { return {stream(), options_.timesKernels ? &timer_ : nullptr}; }

    template <class Op> void forEach(int count, const Op& op) {
        if (count > 0) kernels::forEach(queue(), count, op);
    }
    template <class Op> void sum(int count, const Op& op, const GlobalSums& sums, int column) {
        if (count > 0) kernels::sum(queue(), count, op, sums, column);
    }
    template <class Op> void forEachTeam(Teams teams, const Op& op, const GlobalSums& sums, int column) {
        if (teams.count > 0) kernels::forEachTeam(queue(), teams, op, sums, column);
    }
    /// Stable. Keys are below `keyLimit`.
    void sortPairs(const Array<unsigned>& keys, const Array<int>& values, const Array<unsigned>& sortedKeys,
                   const Array<int>& sortedValues, unsigned keyLimit);

    template <class T> void copy(const Array<T>& to, const Array<T>& from) {
        queueCopy(to.data(), from.data(), from.bytes());
    }
    template <class T> void upload(const Array<T>& to, const std::vector<T>& from) {
        queueCopy(to.data(), from.data(), to.bytes());
        synchronise();
    }
    template <class T> std::vector<T> download(const Array<T>& from) {
        std::vector<T> values(from.size());
        queueCopy(values.data(), from.data(), from.bytes());
        synchronise();
        return values;
    }
    /// Only queues the copy: record an event and wait for it.
    template <class T> void fetch(Mirror<T>& to, const Array<T>& from, std::size_t count) {
        to.reserve(count);
        queueCopy(to.data(), from.data(), count * sizeof(T));
    }

    void queueCopy(void* to, const void* from, std::size_t bytes) const;
    void synchronise();

    void beginBatch();
    /// Runs what `work` queues, which must depend on `key` alone. From its second time on, that is one graph launch.
    void replay(const std::vector<StepWork>& key, const std::function<void()>& work);
    /// Waits for the device and drops all graphs, so that arrays may be replaced.
    void forgetRecordings();
    void record(const Event& event) const;
    void wait(const Event& event);

    /// While this holds, parts are being timed, and must all go on `stream()`.
    bool isSampling() const { return samplesLeft_ > 0 || options_.timesKernels; }
    void timed(Part part, const std::function<void()>& work);
    Timings& timings();

private:
    struct Recording {
        GraphExec graph;
        Timings calls;
    };

    Options options_;
    Stream stream_;
    DeviceArray<std::byte> sortScratch_;
    std::map<std::vector<StepWork>, Recording> recordings_;
    std::int64_t batches_ = 0;
    int samplesLeft_ = 0;
    Timings timings_;
    GpuTimer timer_{timings_};
};

} // namespace mdmini
