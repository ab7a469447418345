#include "mesh_tile.cuh"

namespace mdmini::kernels {
namespace {

/// For the rare atom that has left its tile. Not inlined, so that it costs the usual path no registers.
template <int Order> __device__ __noinline__ Vec3 gatherStray(MeshPoint point, IVec3 size, const float* potential) {
    return meshGradient<Order>(point.offset, [&](int i, int j, int k) { return potential[meshIndex(point.cell + IVec3{i, j, k}, size)]; });
}

/// Adds the mesh's forces to the atoms.
/// Threads: a block per brick, a thread per atom.
template <int Order> __global__ __launch_bounds__(MeshTile<Order>::threads) void gatherBricks(const __grid_constant__ MeshView mesh) {
    using Tile = MeshTile<Order>;
    __shared__ Float4 runs[Tile::runCount];
    const Tile tile(mesh.bricks);
    const Span atoms = Tile::atoms(mesh.bricks);
    if (atoms.size() == 0) return;
    const float* potential = mesh.potential;
    if (tile.runsAreWhole()) {
        MD_UNROLL
        for (int first = 0; first < Tile::runCount; first += Tile::threads)
            if (const int run = first + threadIdx.x; run < Tile::runCount) runs[run] = *reinterpret_cast<const Float4*>(potential + tile.meshIndexOf(run));
    } else {
        for (int k = threadIdx.x; k < 4 * Tile::runCount; k += Tile::threads) (&runs[0].x)[k] = potential[tile.meshIndexOf(k / 4, k % 4)];
    }
    __syncthreads();

    const Particles& particles = mesh.source.particles;
    for (int k = atoms.begin + threadIdx.x; k < atoms.end; k += Tile::threads) {
        const int slot = mesh.bricks.slots[k];
        const Float4 atom = mesh.source.at(slot);
        if (atom.w == 0) continue;
        const MeshPoint point(atom.xyz(), particles.cell->box, tile.meshSize);
        const int corner = tile.find(point.cell);
        const Vec3 gradient = corner >= 0 ? meshGradient<Order>(point.offset, [&](int x, int y, int z) { return (&runs[0].x)[corner + Tile::index(x, y, z)]; })
                                          : gatherStray<Order>(point, tile.meshSize, potential);
        addAtomically(particles.f[slot], meshForce(gradient, atom.w, particles.cell->box, tile.meshSize));
    }
}

} // namespace

void gather(cudaStream_t stream, const MeshView& mesh) {
    withMeshOrder(mesh.law.order, [&]<int Order>() {
        gatherBricks<Order><<<MeshTile<Order>::blocks(mesh.bricks), MeshTile<Order>::threads, 0, stream>>>(mesh);
    });
}

} // namespace mdmini::kernels
