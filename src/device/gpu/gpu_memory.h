// Arrays in a GPU's memory.
#pragma once

#include "device/gpu/cuda.h"
#include "device/gpu/sm_share.h"

namespace mdmini {

/// One simulation's way to a GPU: its main stream, and the memory that it allocates. It must outlive its arrays.
class GpuMemory {
public:
    using Block = Owned<void*, cudaFree>;

    /// Makes the GPU, or a share of it, the calling thread's current one.
    explicit GpuMemory(int gpu, std::unique_ptr<SmShare> share = {});
    GpuMemory(const GpuMemory&) = delete;
    GpuMemory& operator=(const GpuMemory&) = delete;

    void makeCurrent() const;
    /// This stream carries the step's longest chain of kernels, so it has the higher priority.
    cudaStream_t stream() const { return stream_.get(); }

    /// Returns a copy of `initial`, or zeros if that is null. It waits for the stream.
    Block allocate(std::string_view name, std::size_t bytes, const void* initial) const;

private:
    int gpu_;
    std::unique_ptr<SmShare> share_;
    Stream stream_;
};

/// An array is move-only and is never resized, because recorded graphs hold its address.
template <class T> class DeviceArray {
public:
    DeviceArray() = default;
    DeviceArray(GpuMemory& memory, std::string_view name, std::integral auto size)
        : size_(size), block_(memory.allocate(name, bytes(), nullptr)) {}
    DeviceArray(GpuMemory& memory, std::string_view name, const std::vector<T>& values)
        : size_(values.size()), block_(memory.allocate(name, bytes(), values.data())) {}

    T* data() const { return static_cast<T*>(block_.get()); }
    std::size_t size() const { return size_; }
    std::size_t bytes() const { return size_ * sizeof(T); }

private:
    std::size_t size_ = 0;
    GpuMemory::Block block_;
};

} // namespace mdmini
