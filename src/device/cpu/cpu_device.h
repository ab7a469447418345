// The CPU as a device for engine/stepper.h: operations run at once, on OpenMP threads.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <vector>

#include <fmt/format.h>
#include <omp.h>

#include "atoms/cpu_transfers.h"
#include "atoms/layout.h"
#include "atoms/particles.h"
#include "comm/ranks.h"
#include "device/cpu/simd.h"
#include "device/global_sums.h"
#include "device/timings.h"
#include "device/work.h"
#include "engine/cpu_backend.h"
#include "hardware/profiler.h"
#include "integrate/cpu_update.h"

namespace mdmini {

/// Zero-filled, and like a device array writable through a const handle.
template <class T> class HostArray {
public:
    HostArray() = default;
    HostArray(std::string_view /*name*/, std::integral auto size)
        : size_(size), data_(std::make_unique<T[]>(size_)) {} // NOLINT(*-c-arrays)
    HostArray(std::string_view name, const std::vector<T>& values) : HostArray(name, values.size()) {
        std::ranges::copy(values, data());
    }

    T* data() const { return data_.get(); }
    std::size_t size() const { return size_; }

private:
    std::size_t size_ = 0;
    std::unique_ptr<T[]> data_; // NOLINT(*-c-arrays)
};

/// Adds one thread's sums to the ledger, from `column` on.
template <class Values> void post(const GlobalSums& globalSums, int column, const Values& values) {
    for (const double value : values) globalSums.add(omp_get_thread_num(), column++, value);
}

/// The calling thread's share of `count` items.
inline Span ownShare(int count) { return evenShare(count, omp_get_thread_num(), omp_get_num_threads()); }

template <class Op> MD_MULTIVERSION void runItems(const Op& op, Span items) {
    for (int i = items.begin; i < items.end; ++i) op(i);
}

class CpuDevice;
class CpuPme;
class CpuShortRange;

/// Host memory needs nothing but MPI to reach another rank.
class CpuLink {
public:
    CpuLink(CpuDevice& /*device*/, Ranks& ranks, Transport /*wanted*/) : ranks_(ranks) {}
    void exchange(const void* sent, void* received, const Route& route) { ranks_.exchange(sent, received, route); }
    static std::string describe() { return "MPI"; }

private:
    Ranks& ranks_;
};

class CpuDevice {
public:
    using Options = CpuOptions;
    struct Event {};
    using ShortRange = CpuShortRange;
    using Mesh = CpuPme;
    using Link = CpuLink;
    template <class T> using Array = HostArray<T>;
    template <class T> using Mirror = std::vector<T>;

    static constexpr bool queues = false;
    /// In nm; see Margins. A partition is cheap beside the steps of a CPU, so the halo is kept thin.
    static double haloSlack(double /*domainWidth*/) { return 0.2; }
    static void recycleMemory() {}

    explicit CpuDevice(const Options& options) : threads_(options.threads) {
        omp_set_dynamic(0); // per-thread buffers count on the full number
        omp_set_num_threads(threads_);
#pragma omp parallel
#pragma omp single
        threads_ = omp_get_num_threads(); // OMP_THREAD_LIMIT may allow fewer
    }

    int threads() const { return threads_; }
    std::string describe() const {
        return fmt::format("Every part of the step runs on the CPU, on {} OpenMP thread{}, with {} kernels.", threads_,
                           threads_ > 1 ? "s" : "", nameOf(simdLevel()));
    }
    static IVec3 chooseMeshSize(const PmeSettings& settings) { return settings.size; }

    template <class Op> static void forEach(int count, const Op& op) {
#pragma omp parallel if (count > fewItems)
        runItems(op, ownShare(count));
    }

    template <class Op> static void sum(int count, const Op& op, const GlobalSums& globalSums, int column) {
#pragma omp parallel if (count > fewItems)
        {
            std::array<double, std::tuple_size_v<decltype(op(0))>> sums{};
#pragma omp for schedule(static)
            for (int i = 0; i < count; ++i) std::ranges::transform(sums, op(i), sums.begin(), std::plus{});
            post(globalSums, column, sums);
        }
    }

    template <std::derived_from<LeapFrog> Rule> static void forEach(int count, const MoveGroups<Rule>& op) {
        sum(count, op, GlobalSums{}, -1);
    }

    /// Groups are sorted by shape, and so by cost. Threads therefore take turns.
    template <std::derived_from<LeapFrog> Rule>
    static void sum(int count, const MoveGroups<Rule>& op, const GlobalSums& globalSums, int column) {
        constexpr int turn = 128;
        static const auto move = pickForCpu([]<SimdLevel Level>() { return moveInLanes<Level, Rule>; });
#pragma omp parallel for schedule(static, 1) if (count > fewItems)
        for (int first = 0; first < count; first += turn) {
            const Tensor virial = move(op, {first, std::min(first + turn, count)});
            if (column >= 0) post(globalSums, column, virial);
        }
    }

    /// A negative `column` discards what `op` returns.
    template <class Op> static void forEachTeam(Teams teams, const Op& op, const GlobalSums& globalSums, int column) {
#pragma omp parallel for schedule(static, 1) if (teams.count > 1)
        for (int i = 0; i < teams.count; ++i) {
            const auto sums = op(i, LoneThread{});
            if (column >= 0) post(globalSums, column, sums);
        }
    }

    /// Stable. Keys are below `keyLimit`.
    static void sortPairs(const Array<unsigned>& keys, const Array<int>& values, const Array<unsigned>& sortedKeys,
                          const Array<int>& sortedValues, unsigned /*keyLimit*/) {
        std::vector<std::pair<unsigned, int>> pairs(keys.size());
        for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = {keys.data()[i], values.data()[i]};
        std::ranges::stable_sort(pairs, {}, &std::pair<unsigned, int>::first);
        for (std::size_t i = 0; i < pairs.size(); ++i)
            std::tie(sortedKeys.data()[i], sortedValues.data()[i]) = pairs[i];
    }

    template <class T> static void copy(const Array<T>& to, const Array<T>& from) {
        std::copy_n(from.data(), from.size(), to.data());
    }
    template <class T> static void upload(const Array<T>& to, const std::vector<T>& from) {
        std::ranges::copy(from, to.data());
    }
    template <class T> static std::vector<T> download(const Array<T>& from) {
        return {from.data(), from.data() + from.size()};
    }
    template <class T> static void fetch(Mirror<T>& to, const Array<T>& from, std::size_t count) {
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
    static constexpr int fewItems = 256; // not worth waking the threads for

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

} // namespace mdmini
