#include "kernels/queue.h"

#include <algorithm>

#include "base/error.h"

namespace mdmini::kernels {
namespace {

std::deque<Kernel>& enrolled() {
    static std::deque<Kernel> kernels;
    return kernels;
}

/// Shortens "... [with auto Function = a::b<c::D<4> >]" to "b<D<4>>".
std::string shortName(std::string_view signature) {
    const std::string_view full = signature.substr(signature.find("= ") + 2);
    std::string name;
    for (const char letter : full.substr(0, full.find_first_of(";]"))) {
        if (letter == '>' && name.ends_with(' ')) name.pop_back();
        name += letter;
        if (name.ends_with("::")) name.resize(name.find_last_of("<, ") + 1);
    }
    return name;
}

} // namespace

const std::deque<Kernel>& catalogue() { return enrolled(); }

const Kernel& addToCatalogue(const void* address, std::string_view signature) {
    return enrolled().emplace_back(Kernel{address, shortName(signature)});
}

void requireStarted(cudaError_t status, const Kernel& kernel) {
    if (status == cudaSuccess) return;
    cudaGetLastError(); // The error must not be blamed on a later call too.
    throw Error(
        "The GPU failed to start {}: {} (CUDA error {}). Check the device with nvidia-smi, or run with -nb cpu.",
        kernel.name, cudaGetErrorString(status), static_cast<int>(status));
}

bool canStartEarly() {
    constexpr int firstTarget = 90, firstVersion = 12030;
    cudaFuncAttributes attributes{};
    int driver = 0;
    return cudaFuncGetAttributes(&attributes, catalogue().front().address) == cudaSuccess &&
           attributes.ptxVersion >= firstTarget && cudaDriverGetVersion(&driver) == cudaSuccess &&
           std::min(driver, CUDART_VERSION) >= firstVersion;
}

} // namespace mdmini::kernels
