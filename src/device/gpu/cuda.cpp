#include "device/gpu/cuda.h"

namespace mdmini {
namespace {

std::string freeMemory() {
    std::size_t free = 0, total = 0;
    cudaMemGetInfo(&free, &total);
    return fmt::format("{} of {} MiB are free", free >> 20U, total >> 20U);
}

} // namespace

OutOfGpuMemory::OutOfGpuMemory(std::string_view need)
    : OutOfMemory("The GPU is out of memory: {}, and {}. Stop other programs on it, choose another with -gpu_id, use "
                  "several, or run with -nb cpu.",
                  need, freeMemory()) {}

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
