// This file launches kernels. All of mdmini's own go through it, so they are loaded at start-up and timed by name.
#pragma once

#include "atoms/particles.h"
#include "device/early_start.h"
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
    /// must call `awaitTurn` before it touches what they write. It suits short kernels, but teams lose by it.
    bool startsEarly = false;
};

template <auto Function, class... Arguments> void launch(Queue queue, Grid grid, const Arguments&... arguments) {
    cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const unsigned attributeCount = grid.startsEarly && queue.startsEarly ? 1 : 0;
    const cudaLaunchConfig_t config{grid.blocks, dim3(grid.threads), grid.sharedBytes, queue.stream,
                                    &early,      attributeCount};
    queue.run(entryOf<Function>.name,
              [&] { requireStarted(cudaLaunchKernelEx(&config, Function, arguments...), entryOf<Function>); });
}

/// Calls `function.operator()<Energy, Exact>(sums)`. Null `sums` mean no energies. `Exact` kernels can serve -reprod,
/// and energy steps are too few to need any others.
template <class Function> void withSumVariant(const Particles& particles, const GlobalSums* sums, Function function) {
    if (sums != nullptr) function.template operator()<true, true>(*sums);
    else if (particles.exactF != nullptr) function.template operator()<false, true>(GlobalSums{});
    else function.template operator()<false, false>(GlobalSums{});
}

/// Returns enough blocks of `threads` for `count` items, of which a block takes `perBlock`.
inline Grid gridFor(int count, int perBlock, int threads) { return {dim3(divideUp(count, perBlock)), threads}; }
inline Grid threadEach(int count, int threads) { return gridFor(count, threads, threads); }
inline Grid warpEach(int count, int threads) { return gridFor(count, threads / 32, threads); }

} // namespace mdmini::kernels
