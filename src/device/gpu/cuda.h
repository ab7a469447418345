// These types own CUDA's resources. All are move-only, and every failure is an Error that names what was being done.
#pragma once

#include <concepts>
#include <memory>
#include <string_view>
#include <vector>

#include <cuda_runtime_api.h>

#include "base/error.h"

namespace mdmini {

struct OutOfGpuMemory : OutOfMemory {
    /// `need` is as in "200 MiB are needed for the positions".
    explicit OutOfGpuMemory(std::string_view need);
};

/// Throws unless `status` is success. `doing` completes "The GPU failed while ...".
void check(cudaError_t status, std::string_view doing);

template <auto Release> struct ReleaseWith {
    void operator()(auto* resource) const noexcept { Release(resource); }
};
template <class Pointer, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Pointer>, ReleaseWith<Release>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using CudaEvent = Owned<cudaEvent_t, cudaEventDestroy>;
using GraphExec = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

using PinnedMemory = Owned<void*, cudaFreeHost>;

enum class Priority { Low, High };

Stream makeStream(Priority priority);
CudaEvent makeEvent(unsigned flags = cudaEventDisableTiming);
PinnedMemory allocatePinned(std::size_t bytes);

void beginCapture(cudaStream_t stream);
GraphExec endCapture(cudaStream_t stream);

/// A PinnedArray is host memory that the GPU can copy to and from while the host goes on.
template <class T> class PinnedArray {
public:
    PinnedArray() = default;
    explicit PinnedArray(std::size_t size) { reserve(size); }

    bool holds(std::size_t size) const { return size <= size_; }
    /// Drops the contents if it has to grow.
    void reserve(std::size_t size) {
        if (holds(size)) return;
        memory_ = allocatePinned(size * sizeof(T));
        size_ = size;
    }
    T* data() const { return static_cast<T*>(memory_.get()); }

private:
    std::size_t size_ = 0;
    PinnedMemory memory_;
};

} // namespace mdmini
