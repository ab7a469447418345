// This file has the tile of the mesh that PME spreading and gathering work on.
#pragma once

#include "kernels/launch.cuh"
#include "kernels/pme_view.h"
#include "kernels/warp.cuh"

namespace mdmini::kernels {

/// A PmeTile lays out a block's copy, in shared memory, of the mesh points that the atoms of its brick touch.
template <class WindowType, int Edge> struct PmeTile {
    using Window = WindowType;
    static constexpr bool prolate = std::is_same_v<Window, ProlateWindow>;
    static constexpr int threads = prolate && Edge == 8 ? 256 : 128;
    static constexpr int cells = Edge + Bricks::spareCells(prolate, Window::order, Edge),
                         width = cells + Window::order - 1;
    /// The tile moves to and from the mesh in runs of four points along z. An odd number of runs in each row spreads
    /// the rows over the banks of shared memory.
    static constexpr int runsPerRow = divideUp(width, 4), rowLength = 4 * (runsPerRow | 1),
                         runCount = width * width * rowLength / 4;

    IVec3 origin, meshSize;
    Span atoms; // the block's part of `slots`
    const int* slots;

    /// The grid of blocks has z in its x dimension, so that consecutive blocks are neighbours in memory.
    __device__ explicit PmeTile(const Bricks& bricks) : meshSize(bricks.meshSize), slots(bricks.atoms) {
        const IVec3 brick{wrapOnce(bricks.used[0].begin + blockIdx.z, bricks.counts.x),
                          wrapOnce(bricks.used[1].begin + blockIdx.y, bricks.counts.y), static_cast<int>(blockIdx.x)};
        const int number = (brick.x * bricks.counts.y + brick.y) * bricks.counts.z + brick.z;
        origin = Edge * brick;
        atoms = {bricks.start[number], bricks.start[number + 1]};
    }

    static Grid grid(const Bricks& bricks, bool startsEarly) {
        return {dim3(bricks.counts.z, bricks.used[1].size(), bricks.used[0].size()), threads, 0, startsEarly};
    }

    /// Past the end of the atoms, the last comes again.
    __device__ int slotAt(int k) const { return slots[std::min(k, atoms.end - 1)]; }

    MD_HD static constexpr int index(int x, int y, int z) { return (x * width + y) * rowLength + z; }

    /// Returns where in the tile a mesh cell is, or -1 if an atom there has strayed too far.
    __device__ int find(IVec3 cell) const {
        IVec3 local = cell - origin;
        MD_UNROLL
        for (int axis = 0; axis < 3; ++axis) local[axis] += local[axis] < 0 ? meshSize[axis] : 0;
        return local.x < cells && local.y < cells && local.z < cells ? index(local.x, local.y, local.z) : -1;
    }

    /// Shares the runs out over the block: `visit(run, row, z)` gets a run's number in the tile,
    /// and where its row starts in the mesh and it starts in that row.
    template <class Visit> __device__ void forEachRun(Visit visit) const {
        const auto wrap = [](int index, int size) { return index < 2 * size ? wrapOnce(index, size) : index % size; };
        constexpr int runsPerPlane = width * runsPerRow, planesAtOnce = threads / runsPerPlane;
        const int z = threadIdx.x % runsPerRow * 4, y = threadIdx.x / runsPerRow % width,
                  firstX = threadIdx.x / runsPerPlane;
        if (firstX >= planesAtOnce) return;
        const int meshY = wrap(origin.y + y, meshSize.y), meshZ = wrap(origin.z + z, meshSize.z);
        int meshX = wrap(origin.x + firstX, meshSize.x);
        MD_UNROLL
        for (int x = 0; x < width; x += planesAtOnce) {
            if (firstX + x < width)
                visit(index(firstX + x, y, z) / 4, (meshX * meshSize.y + meshY) * meshSize.z, meshZ);
            meshX = wrapOnce(meshX + planesAtOnce, meshSize.x);
        }
    }

    /// Returns whether every run is 16 aligned bytes of the mesh.
    __device__ bool runsAreWhole() const { return meshSize.z % 4 == 0; }
};

/// The lanes of a warp take the points of one atom that has left its tile, so that it holds up no step.
/// Calls `visit(meshIndex, weight, gradient)` for this lane's points of the atom in lane `owner`.
template <class Window, class Visit>
__device__ void shareStray(const MeshPoint& own, int owner, IVec3 meshSize, const WindowPolynomials& window,
                           Visit visit) {
    constexpr int order = Window::order;
    const IVec3 cell = shuffle(own.cell, owner);
    const Vec3 offset = shuffle(own.offset, owner);
    const Window x(offset.x, window), y(offset.y, window), z(offset.z, window);
    const auto pick = [](const std::array<float, order>& values, int k) { // an index would move them to local memory
        float value = values[0];
        MD_UNROLL
        for (int other = 1; other < order; ++other) value = k == other ? values[other] : value;
        return value;
    };
#pragma unroll 2
    for (int point = laneIndex(); point < cube(order); point += warpLanes) {
        const IVec3 at{point / square(order), point / order % order, point % order};
        const Vec3 w{pick(x.weight, at.x), pick(y.weight, at.y), pick(z.weight, at.z)};
        const Vec3 gradient{pick(x.slope, at.x) * w.y * w.z, w.x * pick(y.slope, at.y) * w.z,
                            w.x * w.y * pick(z.slope, at.z)};
        visit(meshIndex(cell + at, meshSize), w.x * w.y * w.z, gradient);
    }
}

/// Calls `function.operator()<PmeTile>()` for the mesh's window and the edge of its bricks.
template <class Function> void withTile(const PmeView& mesh, Function function) {
    if (mesh.bricks.edge == 4) return function.template operator()<PmeTile<ProlateWindow, 4>>();
    withPmeWindow(mesh.part.settings, [&]<class Window>() { function.template operator()<PmeTile<Window, 8>>(); });
}

} // namespace mdmini::kernels
