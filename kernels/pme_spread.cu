// This file has PME spreading on the GPU: it assigns the atoms to bricks of the mesh, and adds their charges to it.
#include "kernels/pme_spread.h"

#include "kernels/pme_small.h"
#include "kernels/pme_tile.cuh"

namespace mdmini::kernels {
namespace {

/// Gives each atom its brick as a sort key. Atoms with nothing to spread get none.
/// Threads: one per atom. A brick lies in the middle of its tile, and the tile starts at a multiple of the edge.
__global__ void findBricks(const __grid_constant__ PmeView mesh, const Bins bins) {
    const int index = threadIndex();
    if (index >= mesh.source.count) return;
    const Bricks& bricks = mesh.bricks;
    const Float4 atom = mesh.source.at(index);
    const bool spreads = atom.w != 0;
    const MeshPoint point(atom.xyz(), mesh.source.cell->box, mesh.part.settings.size);
    const float margin = 0.5F * Bricks::spareCells(mesh.part.settings.prolateWindow, mesh.part.settings.order);
    IVec3 brick{};
    MD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const float along = point.cell[axis] + point.offset[axis] - margin;
        brick[axis] =
            clampedIndex(along < 0 ? along + bricks.meshSize[axis] : along, bricks.meshSize[axis]) / bricks.edge;
    }
    bins.enter(index, spreads ? meshIndex(brick, bricks.counts()) : Bins::noKey);
}

/// A tile holds its sums in fixed point, because shared memory adds integers in one instruction and floats in a loop.
/// Converting a float is slow too. But the low 30 bits of the float 2 + s are the integer 2^22 s, or 2^23 s if s is
/// negative. So a charge is scaled by its sign, and each share then costs one multiply-add.
struct FixedPoint {
    __device__ static float scaled(float units) { return units * (units < 0 ? 0x1p-23F : 0x1p-22F); }
    __device__ static unsigned bitsOf(float scaledShare) { return __float_as_uint(scaledShare + 2); }
    __device__ static float unitsIn(unsigned sum) { return 0.25F * static_cast<int>(sum << 2); }
};

/// Adds the atoms' charges to the mesh.
/// Threads: a block per brick, a thread per atom.
template <class Tile>
__global__ __launch_bounds__(Tile::threads,
                             1024 / Tile::threads) void spreadBricks(const __grid_constant__ PmeView mesh) {
    using Window = typename Tile::Window;
    __shared__ uint4 runs[Tile::runCount];
    const Tile tile(mesh.bricks);
    const Span atoms = tile.atoms;
    if (atoms.size() == 0) return awaitTurn();
    const auto slotAt = [&](int k) { return k < atoms.end ? mesh.bricks.atoms[k] : -1; };
    const auto load = [&](int slot) { return slot >= 0 ? mesh.source.at(slot) : Float4{}; };
    const int firstSlot = slotAt(atoms.begin + threadIdx.x);
    int nextSlot = slotAt(atoms.begin + threadIdx.x + Tile::threads);
    MD_UNROLL
    for (int first = 0; first < Tile::runCount; first += Tile::threads)
        if (first + threadIdx.x < Tile::runCount) runs[first + threadIdx.x] = {};
    awaitTurn();
    Float4 next = load(firstSlot);
    const Box box = mesh.source.cell->box;
    __syncthreads();

    const float unit = mesh.unit, perUnit = 1 / unit;
    for (int k = atoms.begin + threadIdx.x; k - laneIndex() < atoms.end; k += Tile::threads) {
        const Float4 atom = next;
        next = load(nextSlot);
        nextSlot = slotAt(k + 2 * Tile::threads);
        const MeshPoint point(atom.xyz(), box, mesh.part.settings.size);
        const int corner = tile.find(point.cell);
        if (atom.w != 0 && corner >= 0) {
            unsigned* points = &runs[0].x + corner;
            spreadCharge<Window>(point.offset, mesh.part.settings.window, FixedPoint::scaled(atom.w * perUnit),
                                 [&](int x, int y, int z, float share) {
                                     atomicAdd(points + Tile::index(x, y, z), FixedPoint::bitsOf(share));
                                 });
        }
        forEachFlaggedLane(atom.w != 0 && corner < 0, [&](int owner) {
            const float amount = __shfl_sync(allLanes, atom.w, owner);
            shareStray<Window>(point, owner, tile.meshSize, mesh.part.settings.window,
                               [&](int index, float weight, Vec3) {
                                   atomicAdd(mesh.density + index, unit * rintf(amount * perUnit * weight));
                               });
        });
    }
    __syncthreads();

    const auto flush = [&](auto addRun) {
        tile.forEachRun([&](int run, int row, int z) {
            const uint4 sums = runs[run];
            const auto real = [&](unsigned sum) { return unit * FixedPoint::unitsIn(sum); };
            if ((sums.x | sums.y | sums.z | sums.w) != 0)
                addRun(mesh.density + row, z, float4{real(sums.x), real(sums.y), real(sums.z), real(sums.w)});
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

void keyBricks(Queue queue, const PmeView& mesh, const Bins& bins) {
    constexpr int threads = 128;
    launch<findBricks>(queue, threadEach(mesh.source.count, threads), mesh, bins);
}

void spread(Queue queue, const PmeView& mesh, bool followsSort) {
    const bool startsEarly = !followsSort && isSmallMesh(mesh.part);
    withTile(mesh,
             [&]<class Tile>() { launch<spreadBricks<Tile>>(queue, Tile::grid(mesh.bricks, startsEarly), mesh); });
}

} // namespace mdmini::kernels
