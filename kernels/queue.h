// Where kernels go, and the list of all that there are.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include <cuda_runtime_api.h>

namespace mdmini::kernels {

class KernelWatcher {
public:
    virtual ~KernelWatcher() = default;
    /// Must call `launch`. The name lasts as long as the program.
    virtual void watch(cudaStream_t stream, std::string_view kernel, const std::function<void()>& launch) = 0;
};

struct Queue {
    cudaStream_t stream = nullptr;
    KernelWatcher* watcher = nullptr;

    template <class Launch> void run(std::string_view kernel, Launch launch) const {
        if (watcher != nullptr) watcher->watch(stream, kernel, launch);
        else launch();
    }
};

struct Kernel {
    const void* address;
    std::string name; // with its template arguments and without namespaces
};

/// Every kernel of ours that any code may launch. Complete before `main` starts.
const std::deque<Kernel>& catalogue();
/// `signature` is that of a function with the kernel as its template argument.
const Kernel& addToCatalogue(const void* address, std::string_view signature);

/// Throws an Error that names the kernel, unless `status` says that it was started.
void requireStarted(cudaError_t status, const Kernel& kernel);

/// See `Grid::startsEarly`. The code that was loaded must be able to wait, and CUDA to put such a start in a graph.
bool canStartEarly(const Kernel& kernel);

} // namespace mdmini::kernels
