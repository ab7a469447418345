// The stream that kernels are queued on, and the catalogue of all kernels.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include <cuda_runtime_api.h>

namespace mdmini::kernels {

/// Stands around each launch, so that -profile can time it.
class KernelWatcher {
public:
    virtual ~KernelWatcher() = default;
    /// It must call `launch`. The name lasts as long as the program.
    virtual void watch(cudaStream_t stream, std::string_view kernel, const std::function<void()>& launch) = 0;
};

struct Queue {
    cudaStream_t stream = nullptr;
    KernelWatcher* watcher = nullptr;
    bool startsEarly = false; // The GPU of this stream honours `Grid::startsEarly`.

    template <class Launch> void run(std::string_view kernel, Launch launch) const {
        if (watcher != nullptr) watcher->watch(stream, kernel, launch);
        else launch();
    }
};

struct Kernel {
    const void* address;
    std::string name; // with its template arguments and without namespaces
};

/// Returns every kernel of ours that any code may launch. The list is complete before `main` starts.
const std::deque<Kernel>& catalogue();
/// `signature` is that of a function with the kernel as its template argument.
const Kernel& addToCatalogue(const void* address, std::string_view signature);

/// Throws an Error that names the kernel, unless `status` says that it was started.
void requireStarted(cudaError_t status, const Kernel& kernel);

/// Tells whether the current GPU can honour `Grid::startsEarly`. The code that it has loaded must be able to wait, and
/// CUDA must be able to put such a start in a graph.
bool canStartEarly();

} // namespace mdmini::kernels
