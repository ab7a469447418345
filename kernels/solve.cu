#include "kernels.h"
#include "warp.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 128;

/// Turns the transformed density into the transformed potential.
/// Threads: one per mode. Each also clears its share of the density: two points, or more in a padded slab.
template <bool Energy>
__global__ __launch_bounds__(threads) void solveModes(const __grid_constant__ MeshView mesh, const Ledger ledger) {
    const int index = threadIndex();
    ModeSums sums{};
    if (index < mesh.part.modeCount()) {
        Complex mode = mesh.modes[index];
        sums = solveMode(mesh.part, mesh.source.cell->box, mesh.inverseModuli, index, mode);
        mesh.modes[index] = mode;
#pragma unroll 1
        for (int point = index; point < mesh.part.storedPointCount(); point += mesh.part.modeCount())
            mesh.density[point] = 0;
    }
    if constexpr (Energy) {
        post(ledger, energyColumn(mesh.part.law.kind), sums.energy);
        post(ledger, sum::virial, sums.virial);
    }
}

} // namespace

void solve(cudaStream_t stream, const MeshView& mesh, const Ledger* ledger) {
    const int blocks = divideUp(mesh.part.modeCount(), threads);
    if (ledger != nullptr) solveModes<true><<<blocks, threads, 0, stream>>>(mesh, *ledger);
    else solveModes<false><<<blocks, threads, 0, stream>>>(mesh, {});
}

} // namespace mdmini::kernels
