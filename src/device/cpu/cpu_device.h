// The CPU as a ComputeDevice (device/device.h): operations run at once, on OpenMP threads.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>

#include <fmt/format.h>

#include "device/cpu/cpu_loops.h"
#include "device/device.h"
#include "hardware/profiler.h"

namespace mdmini {

class CpuDevice;

/// An array in host memory. Like one on a GPU, it can be written through a const handle.
template <class T> class HostArray {
public:
    HostArray() = default;
    HostArray(CpuDevice& /*device*/, std::string_view /*name*/, std::integral auto size)
        : size_(size), data_(size_ > 0 ? std::make_unique<T[]>(size_) : nullptr) {} // NOLINT(*-c-arrays)
    HostArray(CpuDevice& device, std::string_view name, const std::vector<T>& values)
        : HostArray(device, name, values.size()) {
        std::ranges::copy(values, data());
    }

    T* data() const { return data_.get(); }
    std::size_t size() const { return size_; }

private:
    std::size_t size_ = 0;
    std::unique_ptr<T[]> data_; // NOLINT(*-c-arrays)
};

class CpuDevice {
public:
    struct Event {};
    template <class T> using Array = HostArray<T>;
    template <class T> using Mirror = std::vector<T>;

    static constexpr bool queues = false;

    explicit CpuDevice(const DeviceOptions& options) : threads_(options.threads) {
        makeCurrent();
#pragma omp parallel
#pragma omp single
        threads_ = omp_get_num_threads(); // OMP_THREAD_LIMIT may allow fewer.
    }

    /// OpenMP keeps these settings for each thread that starts teams.
    void makeCurrent() const {
        omp_set_dynamic(0); // Per-thread buffers count on the full number.
        omp_set_num_threads(threads_);
    }

    int threads() const { return threads_; }
    std::string describe() const {
        return fmt::format("Every part of the step runs on the CPU, on {} OpenMP thread{}, with {} kernels.", threads_,
                           threads_ > 1 ? "s" : "", nameOf(simdLevel()));
    }

    static const kernels::Queue* gpuQueue() { return nullptr; }
    template <class Op> static void forEach(Items items, const Op& op) { forEachOnCpu(items, op); }
    template <class Op> static void sum(Items items, const Op& op, const GlobalSums& globalSums, int column) {
        sumOnCpu(items, op, globalSums, column);
    }
    template <class Op> static void forEachTeam(Teams teams, const Op& op, const GlobalSums& globalSums, int column) {
#pragma omp parallel for schedule(static, 1) if (teams.items.size() > 1)
        for (int i = 0; i < teams.items.size(); ++i) {
            const auto sums = op(teams.items[i], LoneThread{});
            if (column >= 0) postValues(globalSums, column, sums);
        }
    }

    static void sumBefore(const Array<int>& values, const Array<int>& sums) {
        std::exclusive_scan(values.data(), values.data() + values.size(), sums.data(), 0);
    }

    template <class T> static void copy(const Array<T>& to, const Array<T>& from) {
        requireRoom(to.size(), from.size());
        std::copy_n(from.data(), from.size(), to.data());
    }
    template <class T> static void upload(const Array<T>& to, const std::vector<T>& from) {
        requireRoom(to.size(), from.size());
        std::ranges::copy(from, to.data());
    }
    static void transfer(void* to, const void* from, std::size_t bytes) {
        if (bytes > 0) std::memcpy(to, from, bytes);
    }
    template <class T> static std::vector<T> download(const Array<T>& from) {
        return {from.data(), from.data() + from.size()};
    }
    template <class T> static void fetch(Mirror<T>& to, const Array<T>& from, std::size_t count) {
        requireRoom(from.size(), count);
        to.assign(from.data(), from.data() + count);
    }

    // Nothing is queued, so there is nothing to record or wait for.
    static void beginBatch() {}
    template <class Queue> static void replay(const std::vector<StepWork>& /*key*/, Queue queue) { queue(); }
    static void forgetRecordings() {}
    static void record(Event /*event*/) {}
    static void wait(Event /*event*/) {}

    template <class Work> void timed(Part part, Work work) {
        const ProfilerRange range(nameOf(part).range);
        const Stopwatch watch;
        work();
        timings_[part].add(watch.seconds());
    }
    Timings& timings() { return timings_; }

private:
    /// A team is a single thread here.
    struct LoneThread {
        template <class Visit> static void forEach(Span span, Visit visit) {
            for (int i = span.begin; i < span.end; ++i) visit(i);
        }
        template <class T> static T* workspace(T* array, Span /*part*/) { return array; }
        static bool any(bool flag) { return flag; }
        static bool isLeader() { return true; }
    };

    int threads_;
    Timings timings_;
};

static_assert(ComputeDevice<CpuDevice>);

} // namespace mdmini
