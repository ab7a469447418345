// The CPU as a device for step/stepper.h: operations run at once, on OpenMP threads.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include <omp.h>

#include "step/ledger.h"
#include "step/particles.h"
#include "step/timings.h"
#include "step/work.h"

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
template <class Values> void post(const Ledger& ledger, int column, const Values& values) {
    double* next = ledger.row(omp_get_thread_num()) + column;
    for (const double value : values) addAtomically(*next++, value);
}

class CpuForces;

class CpuDevice {
public:
    struct Options {
        int threads;
    };
    struct Event {};
    using Forces = CpuForces;
    template <class T> using Array = HostArray<T>;
    template <class T> using Mirror = std::vector<T>;

    explicit CpuDevice(const Options& options) : threads_(options.threads) {
        omp_set_dynamic(0); // per-thread buffers count on the full number
        omp_set_num_threads(threads_);
    }

    int threads() const { return threads_; }

    template <class Op> static void forEach(int count, const Op& op) {
#pragma omp parallel for schedule(static) if (count > fewItems)
        for (int i = 0; i < count; ++i) op(i);
    }

    template <class Op> static void sum(int count, const Op& op, const Ledger& ledger, int column) {
#pragma omp parallel if (count > fewItems)
        {
            std::array<double, std::tuple_size_v<decltype(op(0))>> sums{};
#pragma omp for schedule(static)
            for (int i = 0; i < count; ++i) std::ranges::transform(sums, op(i), sums.begin(), std::plus{});
            post(ledger, column, sums);
        }
    }

    /// A negative `column` discards what `op` returns.
    template <class Op> static void forEachTeam(int count, const Op& op, const Ledger& ledger, int column) {
#pragma omp parallel for schedule(static, 1) if (count > 1)
        for (int i = 0; i < count; ++i) {
            const auto sums = op(i, LoneThread{});
            if (column >= 0) post(ledger, column, sums);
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
        const Stopwatch watch;
        work();
        PartTime& time = timings_[part];
        time = {time.calls + 1, time.timedCalls + 1, time.timedSeconds + watch.seconds()};
    }
    Timings& timings() { return timings_; }

private:
    static constexpr int fewItems = 256; // not worth waking the threads for

    struct LoneThread {
        template <class Visit> static void forEach(Span span, Visit visit) {
            for (int i = span.begin; i < span.end; ++i) visit(i);
        }
        static bool any(bool flag) { return flag; }
        static bool isLeader() { return true; }
    };

    int threads_;
    Timings timings_;
};

} // namespace mdmini
