#include "kernels.h"
#include "launch.cuh"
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

void solve(Queue queue, const MeshView& mesh, const Ledger* ledger) {
    const Grid grid = threadEach(mesh.part.modeCount(), threads);
    if (ledger != nullptr) launch<solveModes<true>>(queue, grid, mesh, *ledger);
    else launch<solveModes<false>>(queue, grid, mesh, Ledger{});
}

} // namespace mdmini::kernels
