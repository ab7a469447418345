#include "kernels.h"
#include "warp.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 128;

/// Turns the transformed density into the transformed potential.
/// Threads: one per mode. There are over half as many modes as points, so each also clears two points.
template <bool Energy>
__global__ __launch_bounds__(threads) void solveModes(const __grid_constant__ MeshView mesh, const Ledger ledger) {
    const int index = threadIndex();
    ModeSums sums{};
    if (index < mesh.law.modeCount()) {
        Complex mode = mesh.modes[index];
        sums = solveMode(mesh.law, mesh.source.particles.cell->box, mesh.inverseModuli, index, mode);
        mesh.modes[index] = mode;
        mesh.density[index] = 0;
        if (const int other = mesh.law.modeCount() + index; other < mesh.law.pointCount()) mesh.density[other] = 0;
    }
    if constexpr (Energy) {
        post(ledger, mesh.source.energyColumn(), sums.energy);
        post(ledger, sum::virial, sums.virial);
    }
}

} // namespace

void solve(cudaStream_t stream, const MeshView& mesh, const Ledger* ledger) {
    const int blocks = divideUp(mesh.law.modeCount(), threads);
    if (ledger != nullptr) solveModes<true><<<blocks, threads, 0, stream>>>(mesh, *ledger);
    else solveModes<false><<<blocks, threads, 0, stream>>>(mesh, {});
}

} // namespace mdmini::kernels
