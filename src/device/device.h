// What the engine asks of a CPU or a GPU.
//
// The engine's work is written as operations. An operation is a small struct of plain values and pointers into device
// arrays, whose `MD_HD operator()(int item) const` handles one atom, group or term. A CPU runs it at once in an OpenMP
// loop, and a GPU queues it as a kernel. Either way operations take effect in the order of the calls.
#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "device/global_sums.h"
#include "device/items.h"
#include "device/timings.h"
#include "device/work.h"

namespace mdmini {

namespace kernels {
struct Queue;
}

/// Which device a simulation's rank runs on, and how.
struct DeviceOptions {
    std::optional<int> gpu{}; // Without one, the CPU runs the steps.
    int threads = 1;          // of the CPU
    bool reproducible = false;
    bool tunePme = false;
    bool graphs = true;
    bool timesKernels = false; // Each kernel is timed by its name, one at a time and without graphs.
    bool isShared = false;     // Other simulations of this process keep the GPU busy too.
    int domainsOnGpu = 1;      // of this simulation and this process
    std::optional<int>
        smShare{};              // With this, the GPU's multiprocessors are divided among those, and this part is ours.
    std::size_t spareBytes = 0; // Unless so much of the GPU's memory stays free, the run does not fit.
};

/// Each of these items needs a team, and could keep so many threads busy.
struct Teams {
    Items items;
    int size;
};

template <class Device, class T> using ArrayOn = typename Device::template Array<T>;

/// Every copy calls this, since one that overran its array would show only much later.
inline void requireRoom(std::size_t room, std::size_t count) {
    if (count > room) throw std::length_error("A copy is longer than its array. This is a fault in mdmini.");
}

/// These stand for any operation in the concept below.
struct AnyOperation {
    std::array<float, 1> operator()(int item) const;
    std::array<float, 1> operator()(int item, auto team) const;
};

/// An `Array` owns memory of the device. It starts as zeros or as a copy of a vector, an empty one is null, its name
/// appears in errors, and it must not outlive the device. A `Mirror` is host memory that `fetch` or an operation
/// fills.
template <class D>
concept HasMemory = requires(D device, const ArrayOn<D, int> array, typename D::template Mirror<int> mirror,
                             std::vector<int> values, std::size_t count, void* bytes) {
    ArrayOn<D, int>(device, "name", count);
    ArrayOn<D, int>(device, "name", values);
    decltype(mirror)(count);
    { array.data() } -> std::same_as<int*>;
    { array.size() } -> std::same_as<std::size_t>;

    // These two only queue the copy.
    device.copy(array, array);
    device.fetch(mirror, array, count);
    // These three wait for all that is queued, and for the copy.
    device.upload(array, values);
    values = device.download(array);
    device.transfer(bytes, bytes, count);
};

template <class D>
concept RunsOperations = requires(D device, AnyOperation op, GlobalSums sums, Items items, int column, Teams teams,
                                  const ArrayOn<D, int> values) {
    device.forEach(items, op);
    // The operation returns an array, whose elements are added to the sums from `column` on.
    device.sum(items, op, sums, column);
    // A team of threads works on each item. A negative column discards what the operation returns.
    device.forEachTeam(teams, op, sums, column);
    // Each element of the second array becomes the sum of the elements before it in the first.
    device.sumBefore(values, values);
    // Code that is not a template over the device launches its kernels here. A CPU gives null.
    { device.gpuQueue() } -> std::same_as<const kernels::Queue*>;
};

template <class D>
concept RunsBatches = requires(D device, std::vector<StepWork> key, std::function<void()> work,
                               typename D::Event event) {
    { D::queues } -> std::convertible_to<bool>; // The host goes on while the device works.
    device.makeCurrent();                       // The calling thread may last have served another device.
    device.beginBatch();
    // What `work` queues must depend on `key` alone, since a GPU records it as a graph and replays that.
    device.replay(key, work);
    device.forgetRecordings(); // This comes before an array that they use is replaced.
    device.record(event);
    device.wait(event);
    device.timed(Part::Update, work);
    { device.timings() } -> std::same_as<Timings&>;
};

/// The loops whose best form differs between CPU and GPU are not part of a device; see `Loops` in
/// engine/interactions.h.
template <class D>
concept ComputeDevice =
    std::constructible_from<D, DeviceOptions> && HasMemory<D> && RunsOperations<D> && RunsBatches<D>;

} // namespace mdmini
