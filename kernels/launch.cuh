// This file launches kernels. All of mdmini's own go through it, so they are loaded at start-up and timed by name.
#pragma once

#include "atoms/particles.h"
#include "device/global_sums.h"
#include "kernels/queue.h"

namespace mdmini::kernels {

template <auto Function> const Kernel& enrol() {
    return addToCatalogue(reinterpret_cast<const void*>(Function), __PRETTY_FUNCTION__);
}
template <auto Function> const Kernel& entryOf = enrol<Function>();

/// A Grid is the shape of a launch.
struct Grid {
    dim3 blocks;
    int threads;
    std::size_t sharedBytes = 0; // at most 48 kB, which every GPU has
    /// Its blocks may be placed while the kernels before it still run, which hides a microsecond or two. The kernel
    /// must begin with `awaitTurn`. It suits per-item kernels. Teams lose by it, and spreading does on larger meshes.
    bool startsEarly = false;
};

/// A kernel that starts early is placed once every block of those before it has called this, or has ended.
__device__ inline void admitNext() {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// Waits until the kernels before this one have ended.
__device__ inline void awaitTurn() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
    admitNext();
}

template <auto Function, class... Arguments> void launch(Queue queue, Grid grid, const Arguments&... arguments) {
    cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const unsigned attributeCount = grid.startsEarly && queue.startsEarly ? 1 : 0;
    const cudaLaunchConfig_t config{grid.blocks, dim3(grid.threads), grid.sharedBytes, queue.stream,
                                    &early,      attributeCount};
    queue.run(entryOf<Function>.name,
              [&] { requireStarted(cudaLaunchKernelEx(&config, Function, arguments...), entryOf<Function>); });
}

/// Calls `function.operator()<Energy, Exact>(sums)`. Null `sums` mean no energies.
template <class Function> void withSumVariant(const Particles& particles, const GlobalSums* sums, Function function) {
    const auto withEnergy = [&]<bool Exact>() {
        if (sums != nullptr) function.template operator()<true, Exact>(*sums);
        else function.template operator()<false, Exact>(GlobalSums{});
    };
    if (particles.exactF != nullptr) withEnergy.template operator()<true>();
    else withEnergy.template operator()<false>();
}

/// Returns enough blocks of `threads` for `count` items, of which a block takes `perBlock`.
inline Grid gridFor(int count, int perBlock, int threads) { return {dim3(divideUp(count, perBlock)), threads}; }
inline Grid threadEach(int count, int threads) { return gridFor(count, threads, threads); }
inline Grid warpEach(int count, int threads) { return gridFor(count, threads / 32, threads); }

} // namespace mdmini::kernels
