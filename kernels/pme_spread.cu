// This file has PME spreading on the GPU: it assigns the atoms to bricks of the mesh, and adds their charges to it.
#include "kernels/pme_spread.h"

#include "kernels/pme_small.h"
#include "kernels/pme_tile.cuh"

namespace mdmini::kernels {
namespace {

/// Gives each atom its brick as a sort key. Atoms with nothing to spread get none.
/// Threads: one per atom.
__global__ void findBricks(const __grid_constant__ PmeView mesh, const Bins bins) {
    const int index = threadIndex();
    if (index >= mesh.source.count) return;
    const Float4 atom = mesh.source.at(index);
    const IVec3 brick = mesh.bricks.brickOf({atom.xyz(), mesh.source.cell->box, mesh.part.settings.size});
    bins.enter(index, atom.w != 0 ? meshIndex(brick, mesh.bricks.counts) : Bins::noKey);
}

/// A tile holds its sums in fixed point, because shared memory adds integers in one instruction and floats in a loop.
/// Converting a float is slow too. But the low 30 bits of the float 2 + s are the integer 2^22 s, or 2^23 s if s is
/// negative. So a charge is scaled by its sign, and each share then costs one multiply-add.
struct FixedPoint {
    __device__ static float scaled(float units) { return units * (units < 0 ? 0x1p-23F : 0x1p-22F); }
    __device__ static unsigned bitsOf(float scaledShare) { return __float_as_uint(scaledShare + 2); }
    __device__ static float unitsIn(unsigned sum) { return 0.25F * static_cast<int>(sum << 2); }
};

/// A Spreader adds the charges of a brick's atoms to a tile in shared memory, and then that to the mesh.
template <class Tile> struct Spreader {
    using Window = typename Tile::Window;

    const PmeView& mesh;
    const Tile& tile;
    uint4* runs;
    float perUnit = 1 / mesh.unit;

    __device__ void clear() const {
        MD_UNROLL
        for (int first = 0; first < Tile::runCount; first += Tile::threads)
            if (first + threadIdx.x < Tile::runCount) runs[first + threadIdx.x] = {};
    }

    /// Calls `inTile(corner, charge)` with the atom's offset in its cell and its scaled amount. One that has strayed
    /// from the tile goes straight to the mesh. Whole warps must call this, even lanes with no atom of their own.
    template <class InTile> __device__ void locate(Float4 atom, bool isOwn, const Box& box, InTile inTile) const {
        const bool counts = isOwn && atom.w != 0;
        const MeshPoint point(atom.xyz(), box, mesh.part.settings.size);
        const int corner = tile.find(point.cell);
        if (counts && corner >= 0) inTile(corner, pack(point.offset, FixedPoint::scaled(atom.w * perUnit)));
        forEachFlaggedLane(counts && corner < 0, [&](int owner) {
            const float amount = __shfl_sync(allLanes, atom.w, owner);
            shareStray<Window>(point, owner, tile.meshSize, mesh.part.settings.window,
                               [&](int index, float weight, Vec3) {
                                   atomicAdd(mesh.density + index, mesh.unit * rintf(amount * perUnit * weight));
                               });
        });
    }

    __device__ void addToTile(int corner, Float4 charge) const {
        unsigned* points = &runs[0].x + corner;
        spreadCharge<Window>(charge.xyz(), mesh.part.settings.window, charge.w, [&](int x, int y, int z, float share) {
            atomicAdd(points + Tile::index(x, y, z), FixedPoint::bitsOf(share));
        });
    }

    __device__ void flush() const {
        const auto flushWith = [&](auto addRun) {
            tile.forEachRun([&](int run, int row, int z) {
                const uint4 sums = runs[run];
                const auto real = [&](unsigned sum) { return mesh.unit * FixedPoint::unitsIn(sum); };
                if ((sums.x | sums.y | sums.z | sums.w) != 0)
                    addRun(mesh.density + row, z, float4{real(sums.x), real(sums.y), real(sums.z), real(sums.w)});
            });
        };
#ifdef MD_HAS_VECTOR_ATOMICS
        if (tile.runsAreWhole())
            return flushWith(
                [](float* row, int z, float4 values) { atomicAdd(reinterpret_cast<float4*>(row + z), values); });
#endif
        flushWith([&](float* row, int z, float4 values) {
            MD_UNROLL
            for (int k = 0; k < 4; ++k) atomicAdd(row + wrapOnce(z + k, tile.meshSize.z), (&values.x)[k]);
        });
    }
};

/// Each thread takes the atoms that come its way.
template <class Tile> __device__ void fillInOrder(const Spreader<Tile>& spreader) {
    const Span atoms = spreader.tile.atoms;
    const int firstSlot = spreader.tile.slotAt(atoms.begin + threadIdx.x);
    int nextSlot = spreader.tile.slotAt(atoms.begin + threadIdx.x + Tile::threads);
    spreader.clear();
    awaitTurn();
    Float4 next = spreader.mesh.source.at(firstSlot);
    const Box box = spreader.mesh.source.cell->box;
    __syncthreads();
    for (int k = atoms.begin + threadIdx.x; k - laneIndex() < atoms.end; k += Tile::threads) {
        const Float4 atom = std::exchange(next, spreader.mesh.source.at(nextSlot));
        nextSlot = spreader.tile.slotAt(k + 2 * Tile::threads);
        spreader.locate(atom, k < atoms.end, box,
                        [&](int corner, Float4 charge) { spreader.addToTile(corner, charge); });
    }
    __syncthreads();
}

/// Adds the atoms' charges to the mesh.
/// Threads: a block per brick, a thread per atom.
template <class Tile>
__global__ __launch_bounds__(Tile::threads,
                             1024 / Tile::threads) void spreadBricks(const __grid_constant__ PmeView mesh) {
    __shared__ uint4 runs[Tile::runCount];
    const Tile tile(mesh.bricks);
    if (tile.atoms.size() == 0) return awaitTurn();
    const Spreader<Tile> spreader{mesh, tile, runs};
    fillInOrder(spreader);
    spreader.flush();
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
