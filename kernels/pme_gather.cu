// This file has PME gathering on the GPU: it interpolates the atoms' forces from the potential on the mesh.
#include "kernels/pme_gather.h"

#include "kernels/pme_small.h"
#include "kernels/pme_tile.cuh"

namespace mdmini::kernels {
namespace {

/// Adds the mesh's forces to the atoms.
/// Threads: a block per brick, a thread per atom.
template <class Tile>
__global__ __launch_bounds__(Tile::threads,
                             768 / Tile::threads) void gatherBricks(const __grid_constant__ PmeView mesh) {
    using Window = typename Tile::Window;
    __shared__ Float4 runs[Tile::runCount];
    const Tile tile(mesh.bricks);
    const Span atoms = tile.atoms;
    if (atoms.size() == 0) return awaitTurn();
    const PmeSettings& settings = mesh.part.settings;
    const Box box = mesh.source.cell->box;
    int nextSlot = tile.slotAt(atoms.begin + threadIdx.x),
        slotAfter = tile.slotAt(atoms.begin + threadIdx.x + Tile::threads);
    Float4 next = mesh.source.at(nextSlot);
    awaitTurn(); // Only the potential is from the kernel before.
    const float* potential = mesh.potential;
    if (tile.runsAreWhole()) {
        tile.forEachRun(
            [&](int run, int row, int z) { runs[run] = *reinterpret_cast<const Float4*>(potential + row + z); });
    } else {
        tile.forEachRun([&](int run, int row, int z) {
            const auto at = [&](int k) { return potential[row + wrapOnce(z + k, tile.meshSize.z)]; };
            runs[run] = {at(0), at(1), at(2), at(3)};
        });
    }
    __syncthreads();

    for (int k = atoms.begin + threadIdx.x; k - laneIndex() < atoms.end; k += Tile::threads) {
        const int slot = nextSlot;
        const Float4 atom = next;
        next = mesh.source.at(nextSlot = slotAfter);
        slotAfter = tile.slotAt(k + 2 * Tile::threads);
        const MeshPoint point(atom.xyz(), box, mesh.part.settings.size);
        const bool counts = k < atoms.end && atom.w != 0;
        const int corner = tile.find(point.cell);
        const float* points = &runs[0].x + std::max(corner, 0);
        Vec3 gradient = meshGradient<Window>(point.offset, mesh.part.settings.window,
                                             [&](int x, int y, int z) { return points[Tile::index(x, y, z)]; });
        forEachFlaggedLane(counts && corner < 0, [&](int owner) {
            Vec3 part{};
            shareStray<Window>(point, owner, tile.meshSize, mesh.part.settings.window,
                               [&](int index, float, Vec3 slope) { part += potential[index] * slope; });
            part = {warpSum(part.x), warpSum(part.y), warpSum(part.z)};
            if (laneIndex() == owner) gradient = part;
        });
        if (counts) addAtomically(mesh.source.f[slot], meshForce(gradient, atom.w, box, settings.size));
    }
}

} // namespace

void gather(Queue queue, const PmeView& mesh) {
    const bool startsEarly = isSmallMesh(mesh.part);
    withTile(mesh,
             [&]<class Tile>() { launch<gatherBricks<Tile>>(queue, Tile::grid(mesh.bricks, startsEarly), mesh); });
}

} // namespace mdmini::kernels
