#include "device/gpu/gpu_memory.h"

namespace mdmini {

GpuMemory::GpuMemory(int gpu, std::unique_ptr<SmShare> share) : gpu_(gpu), share_(std::move(share)) {
    makeCurrent();
    stream_ = makeStream(Priority::High);
}

void GpuMemory::makeCurrent() const {
    if (share_) share_->makeCurrent();
    else check(cudaSetDevice(gpu_), "starting");
}

GpuMemory::Block GpuMemory::allocate(std::string_view name, std::size_t bytes, const void* initial) const {
    if (bytes == 0) return {};
    void* address = nullptr;
    const cudaError_t status = cudaMalloc(&address, bytes);
    if (status == cudaErrorMemoryAllocation)
        throw OutOfGpuMemory(fmt::format("another {} MiB are needed for the {}", (bytes >> 20U) + 1, name));
    check(status, "allocating memory");
    Block block(address);
    const std::string doing = fmt::format("setting up the {}", name);
    check(initial != nullptr ? cudaMemcpyAsync(address, initial, bytes, cudaMemcpyHostToDevice, stream())
                             : cudaMemsetAsync(address, 0, bytes, stream()),
          doing);
    check(cudaStreamSynchronize(stream()), doing);
    return block;
}

} // namespace mdmini
