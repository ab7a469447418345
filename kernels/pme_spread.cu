// This file has PME spreading on the GPU: it assigns the atoms to bricks of the mesh, and adds their charges to it.
#include "kernels/pme_spread.h"

#include "kernels/pme_tile.cuh"

namespace mdmini::kernels {
namespace {

/// Gives each atom its brick as a sort key. Atoms with nothing to spread get a key beyond the last brick.
/// Threads: one per atom. A brick lies in the middle of its tile, and the tile starts at a multiple of the edge.
__global__ void findBricks(const __grid_constant__ PmeView mesh, unsigned* keys, int* atoms) {
    const int index = threadIndex();
    if (index >= mesh.source.count) return;
    const Bricks& bricks = mesh.bricks;
    Float4 atom = mesh.source.at(index, mesh.part.settings.kind);
    const bool spreads = atom.w != 0;
    const MeshPoint point = mesh.part.locate(atom, mesh.source.cell->box);
    const float margin = 0.5F * (Bricks::tileCells(mesh.part.settings.order) - Bricks::edge);
    IVec3 brick{};
    MD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const float along = point.cell[axis] + point.offset[axis] - margin;
        brick[axis] =
            clampedIndex(along < 0 ? along + bricks.meshSize[axis] : along, bricks.meshSize[axis]) / Bricks::edge;
    }
    keys[index] = spreads ? meshIndex(brick, bricks.counts()) : bricks.count();
    atoms[index] = index;
}

/// Adds the atoms' charges to the mesh.
/// Threads: a block per brick, a thread per atom. The tile is in fixed point, because shared memory
///          adds integers in one instruction and floats in a loop.
template <int Order>
__global__ __launch_bounds__(PmeTile<Order>::threads) void spreadBricks(const __grid_constant__ PmeView mesh) {
    using Tile = PmeTile<Order>;
    static_assert(Tile::runCount % Tile::threads == 0);
    __shared__ int4 runs[Tile::runCount];
    const Tile tile(mesh.bricks);
    const Span atoms = Tile::atoms(mesh.bricks);
    if (atoms.size() == 0) return;
    const Box box = mesh.source.cell->box;
    const auto load = [&](int k) {
        return k < atoms.end ? mesh.source.at(mesh.bricks.atoms[k], mesh.part.settings.kind) : Float4{};
    };
    Float4 atom = load(atoms.begin + threadIdx.x);
    MD_UNROLL
    for (int first = 0; first < Tile::runCount; first += Tile::threads) runs[first + threadIdx.x] = {};
    __syncthreads();

    const float unit = mesh.unit;
    for (int k = atoms.begin + threadIdx.x; k - laneIndex() < atoms.end; k += Tile::threads, atom = load(k)) {
        const MeshPoint point = mesh.part.locate(atom, box);
        const int corner = tile.find(point.cell);
        if (atom.w != 0 && corner >= 0) {
            int* points = &runs[0].x + corner;
            spreadCharge<Order>(point.offset, atom.w / unit, [&](int x, int y, int z, float share) {
                atomicAdd(points + Tile::index(x, y, z), __float2int_rn(share));
            });
        }
        forEachFlaggedLane(atom.w != 0 && corner < 0, [&](int owner) {
            const float amount = __shfl_sync(allLanes, atom.w, owner);
            shareStray<Order>(point, owner, tile.meshSize, [&](int index, float weight, Vec3) {
                atomicAdd(mesh.density + index, unit * rintf(amount / unit * weight));
            });
        });
    }
    __syncthreads();

    const auto flush = [&](auto addRun) {
        tile.forEachRun([&](int run, int row, int z) {
            const int4 sums = runs[run];
            if ((sums.x | sums.y | sums.z | sums.w) != 0)
                addRun(mesh.density + row, z, float4{unit * sums.x, unit * sums.y, unit * sums.z, unit * sums.w});
        });
    };
#ifdef MD_HAS_VECTOR_ATOMICS
    if (tile.runsAreWhole())
        return flush([](float* row, int z, float4 values) { atomicAdd(reinterpret_cast<float4*>(row + z), values); });
#endif
    flush([&](float* row, int z, float4 values) {
        MD_UNROLL
        for (int k = 0; k < 4; ++k) atomicAdd(row + wrapOnce(z + k, tile.meshSize.z), (&values.x)[k]);
    });
}

} // namespace

void keyBricks(Queue queue, const PmeView& mesh, unsigned* keys, int* atoms) {
    constexpr int threads = 128;
    launch<findBricks>(queue, threadEach(mesh.source.count, threads), mesh, keys, atoms);
}

void spread(Queue queue, const PmeView& mesh) {
    withPmeOrder(mesh.part.settings.order,
                 [&]<int Order>() { launch<spreadBricks<Order>>(queue, PmeTile<Order>::grid(mesh.bricks), mesh); });
}

} // namespace mdmini::kernels
