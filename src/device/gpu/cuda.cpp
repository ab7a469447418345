#include "device/gpu/cuda.h"

#include <map>
#include <optional>

namespace mdmini {
namespace {

/// By size.
std::optional<std::multimap<std::size_t, void*>> spareBlocks;

std::string freeMemory() {
    std::size_t free = 0, total = 0;
    cudaMemGetInfo(&free, &total);
    return fmt::format("{} of {} MiB are free", free >> 20U, total >> 20U);
}

DeviceMemory takeBlock(std::string_view name, std::size_t bytes) {
    if (spareBlocks) {
        if (const auto spare = spareBlocks->lower_bound(bytes);
            spare != spareBlocks->end() && spare->first <= 2 * bytes) {
            const auto block = spareBlocks->extract(spare);
            return {block.mapped(), {block.key()}};
        }
        bytes += bytes / 8; // so that it fits next time too
    }
    void* address = nullptr;
    const cudaError_t status = cudaMalloc(&address, bytes);
    if (status == cudaErrorMemoryAllocation)
        throw OutOfGpuMemory(fmt::format("another {} MiB are needed for the {}", (bytes >> 20U) + 1, name));
    check(status, "allocating memory");
    return {address, {bytes}};
}

} // namespace

OutOfGpuMemory::OutOfGpuMemory(std::string_view need)
    : Error("The GPU is out of memory: {}, and {}. Stop other programs on it, choose another with -gpu_id, use "
            "several, or run with -nb cpu.",
            need, freeMemory()) {}

void ReleaseDeviceMemory::operator()(void* address) const noexcept {
    if (!spareBlocks) {
        cudaFree(address);
        return;
    }
    cudaDeviceSynchronize(); // as cudaFree would
    spareBlocks->emplace(bytes, address);
}

void recycleDeviceMemory() {
    if (!spareBlocks) spareBlocks.emplace();
}

void releaseRecycledMemory() {
    if (!spareBlocks) return;
    for (const auto& [bytes, address] : *spareBlocks) cudaFree(address);
    spareBlocks.reset();
}

void check(cudaError_t status, std::string_view doing) {
    if (status != cudaSuccess)
        throw Error(
            "The GPU failed while {}: {} (CUDA error {}). Check the device with nvidia-smi, or run with -nb cpu.",
            doing, cudaGetErrorString(status), static_cast<int>(status));
}

Stream makeStream(Priority priority) {
    int lowest = 0, highest = 0;
    check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "reporting its stream priorities");
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority == Priority::High ? highest : lowest),
          "creating a stream");
    return Stream(stream);
}

CudaEvent makeEvent(unsigned flags) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, flags), "creating an event");
    return CudaEvent(event);
}

DeviceMemory allocateOnDevice(std::string_view name, std::size_t bytes, const void* initial) {
    if (bytes == 0) return {};
    DeviceMemory memory = takeBlock(name, bytes);
    void* address = memory.get();
    const std::string doing = fmt::format("setting up the {}", name);
    check(initial != nullptr ? cudaMemcpy(address, initial, bytes, cudaMemcpyHostToDevice)
                             : cudaMemset(address, 0, bytes),
          doing);
    check(cudaStreamSynchronize(nullptr), doing); // the run's streams do not wait for this one
    return memory;
}

PinnedMemory allocatePinned(std::size_t bytes) {
    void* address = nullptr;
    check(cudaMallocHost(&address, bytes), "pinning host memory");
    return PinnedMemory(address);
}

void beginCapture(cudaStream_t stream) {
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "starting a graph");
}

GraphExec endCapture(cudaStream_t stream) {
    cudaGraph_t captured = nullptr;
    check(cudaStreamEndCapture(stream, &captured), "recording a graph");
    const Owned<cudaGraph_t, cudaGraphDestroy> graph(captured);
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiateWithFlags(&executable, captured, cudaGraphInstantiateFlagUseNodePriority),
          "preparing a graph");
    return GraphExec(executable);
}

} // namespace mdmini
