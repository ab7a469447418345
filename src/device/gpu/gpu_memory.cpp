#include "device/gpu/gpu_memory.h"

namespace mdmini {

GpuMemory::GpuMemory(int gpu) : gpu_(gpu) {
    makeCurrent();
    stream_ = makeStream(Priority::High);
}

// A spare block may still be in use, but whatever fills it again is queued behind that use.
void GpuMemory::Release::operator()(void* address) const noexcept {
    if (owner->recycles_) owner->spareBlocks_.emplace(bytes, address);
    else cudaFree(address);
}

GpuMemory::Block GpuMemory::takeBlock(std::string_view name, std::size_t bytes) {
    if (const auto spare = spareBlocks_.lower_bound(bytes); spare != spareBlocks_.end() && spare->first <= 2 * bytes) {
        const auto block = spareBlocks_.extract(spare);
        return {block.mapped().release(), {this, block.key()}};
    }
    if (recycles_) bytes += bytes / 8; // Then it fits next time too.
    void* address = nullptr;
    const cudaError_t status = cudaMalloc(&address, bytes);
    if (status == cudaErrorMemoryAllocation)
        throw OutOfGpuMemory(fmt::format("another {} MiB are needed for the {}", (bytes >> 20U) + 1, name));
    check(status, "allocating memory");
    return {address, {this, bytes}};
}

GpuMemory::Block GpuMemory::allocate(std::string_view name, std::size_t bytes, const void* initial) {
    if (bytes == 0) return {};
    Block block = takeBlock(name, bytes);
    const std::string doing = fmt::format("setting up the {}", name);
    check(initial != nullptr ? cudaMemcpyAsync(block.get(), initial, bytes, cudaMemcpyHostToDevice, stream())
                             : cudaMemsetAsync(block.get(), 0, bytes, stream()),
          doing);
    check(cudaStreamSynchronize(stream()), doing);
    return block;
}

} // namespace mdmini
