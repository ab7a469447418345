// A block's copy, in shared memory, of the mesh points that the atoms of its brick touch.
#pragma once

#include "kernels.h"
#include "warp.cuh"

namespace mdmini::kernels {

template <int Order> struct MeshTile {
    static constexpr int threads = 128;
    static constexpr int cells = Bricks::edge + 2 * Bricks::margin; // per axis, in which an atom may be
    static constexpr int width = cells + Order - 1, depth = roundUp(width, 4);
    /// The tile moves to and from the mesh in runs of four points along z.
    static constexpr int runCount = width * width * depth / 4;

    IVec3 origin, meshSize;

    /// The grid of blocks has z in its x dimension, so that consecutive blocks are neighbours in memory.
    __device__ explicit MeshTile(const Bricks& bricks)
        : origin(Bricks::edge * Vector<unsigned>{blockIdx.z, blockIdx.y, blockIdx.x}.as<int>()), meshSize(bricks.meshSize) {}

    static dim3 blocks(const Bricks& bricks) { return dim3(bricks.counts().z, bricks.counts().y, bricks.counts().x); }

    /// The block's part of `bricks.slots`.
    __device__ static Span atoms(const Bricks& bricks) {
        const unsigned brick = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        return {bricks.start[brick], bricks.start[brick + 1]};
    }

    MD_HD static constexpr int index(int x, int y, int z) { return (x * width + y) * depth + z; }

    /// Where in the tile a mesh cell is, or -1 if an atom there has strayed too far.
    __device__ int find(IVec3 cell) const {
        IVec3 local = cell - origin;
        MD_UNROLL
        for (int axis = 0; axis < 3; ++axis) local[axis] += local[axis] < 0 ? meshSize[axis] : 0;
        return local.x < cells && local.y < cells && local.z < cells ? index(local.x, local.y, local.z) : -1;
    }

    /// Where in the mesh the k-th point of a run is.
    __device__ int meshIndexOf(int run, int k = 0) const {
        constexpr unsigned runsPerRow = depth / 4;
        const unsigned row = run / runsPerRow;
        return meshIndex(origin + Vector<unsigned>{row / width, row % width, run % runsPerRow * 4 + k}.as<int>(), meshSize);
    }

    /// Whether every run is 16 aligned bytes of the mesh.
    __device__ bool runsAreWhole() const { return meshSize.z % 4 == 0; }
};

} // namespace mdmini::kernels
