#include "mesh_tile.cuh"

namespace mdmini::kernels {
namespace {

/// Threads: one per atom. Bricks are offset by the margin, so that a tile starts at its brick's corner.
__global__ void findBricks(const Particles particles, const int* atoms, const Bricks bricks, unsigned* keys, int* slots) {
    const int index = threadIndex();
    if (index >= particles.count) return;
    const int slot = particles.slotOf[atoms[index]];
    const IVec3 cell = MeshPoint(particles.xq[slot].xyz(), particles.cell->box, bricks.meshSize).cell;
    IVec3 brick{};
    for (int axis = 0; axis < 3; ++axis)
        brick[axis] = (cell[axis] + bricks.meshSize[axis] - Bricks::margin) % bricks.meshSize[axis] / Bricks::edge;
    keys[index] = meshIndex(brick, bricks.counts());
    slots[index] = slot;
}

/// For the rare atom that has left its tile. Not inlined, so that it costs the usual path no registers.
template <int Order> __device__ __noinline__ void spreadStray(MeshPoint point, float amount, IVec3 size, float* density) {
    spreadAtom<Order>(point.offset, amount, [&](int i, int j, int k, float share) {
        atomicAdd(density + meshIndex(point.cell + IVec3{i, j, k}, size), share);
    });
}

/// Adds the atoms' charges to the mesh.
/// Threads: a block per brick, a thread per atom. The tile is in fixed point, because shared memory
///          adds integers in one instruction and floats in a loop.
template <int Order> __global__ __launch_bounds__(MeshTile<Order>::threads) void spreadBricks(const __grid_constant__ MeshView mesh) {
    using Tile = MeshTile<Order>;
    __shared__ int4 runs[Tile::runCount];
    const Tile tile(mesh.bricks);
    const Span atoms = Tile::atoms(mesh.bricks);
    if (atoms.size() == 0) return;
    for (int run = threadIdx.x; run < Tile::runCount; run += Tile::threads) runs[run] = {};
    __syncthreads();

    const float unit = mesh.largestAmount * 0x1p-24F; // room for 128 of the largest charges on one point
    for (int k = atoms.begin + threadIdx.x; k < atoms.end; k += Tile::threads) {
        const Float4 atom = mesh.source.at(mesh.bricks.slots[k]);
        if (atom.w == 0) continue;
        const MeshPoint point(atom.xyz(), mesh.source.particles.cell->box, tile.meshSize);
        if (const int corner = tile.find(point.cell); corner >= 0) {
            int* points = &runs[0].x + corner;
            spreadAtom<Order>(point.offset, atom.w / unit, [&](int x, int y, int z, float share) {
                atomicAdd(points + Tile::index(x, y, z), __float2int_rn(share));
            });
        } else {
            spreadStray<Order>(point, atom.w, tile.meshSize, mesh.density);
        }
    }
    __syncthreads();

    for (int run = threadIdx.x; run < Tile::runCount; run += Tile::threads) {
        const int4 sums = runs[run];
        if ((sums.x | sums.y | sums.z | sums.w) == 0) continue;
        const std::array<float, 4> values{unit * sums.x, unit * sums.y, unit * sums.z, unit * sums.w};
#if __CUDA_ARCH__ >= 900
        if (tile.runsAreWhole()) {
            atomicAdd(reinterpret_cast<float4*>(mesh.density + tile.meshIndexOf(run)), {values[0], values[1], values[2], values[3]});
            continue;
        }
#endif
        MD_UNROLL
        for (int k = 0; k < 4; ++k) atomicAdd(mesh.density + tile.meshIndexOf(run, k), values[k]);
    }
}

} // namespace

void keyBricks(cudaStream_t stream, const Particles& particles, const int* atoms, const Bricks& bricks, unsigned* keys, int* slots) {
    constexpr int threads = 128;
    findBricks<<<divideUp(particles.count, threads), threads, 0, stream>>>(particles, atoms, bricks, keys, slots);
}

void spread(cudaStream_t stream, const MeshView& mesh) {
    withMeshOrder(mesh.law.order, [&]<int Order>() {
        spreadBricks<Order><<<MeshTile<Order>::blocks(mesh.bricks), MeshTile<Order>::threads, 0, stream>>>(mesh);
    });
}

} // namespace mdmini::kernels
