// This file cuts a PME mesh into bricks. On a GPU, a block takes the atoms that were in one at the last search.
#pragma once

#include "physics/pme.h"

namespace mdmini {

struct Bricks {
    /// Returns how many cells beyond a brick's own, on both sides together, its block also serves, for atoms that move.
    /// A spline has what a tile of 16 points leaves. A prolate window has wide cells and needs fewer, but on a small
    /// mesh the whole step would wait for a single atom beyond them.
    MD_HD static constexpr int spareCells(bool prolate, int order, int edge) {
        return prolate ? (edge == 4 ? 4 : 2) : 9 - order;
    }

    /// `homes` are those of PmeAtoms.
    Bricks(const PmeSettings& mesh, int cellsPerEdge, std::array<Span, 2> homes)
        : edge(cellsPerEdge), spare(spareCells(mesh.prolateWindow, mesh.order, edge)),
          meshSize(mesh.size), counts{divideUp(meshSize.x, edge), divideUp(meshSize.y, edge),
                                      divideUp(meshSize.z, edge)},
          used{bricksOf(homes[0], 0), bricksOf(homes[1], 1)} {}

    int count() const { return counts.x * counts.y * counts.z; }

    /// A brick lies in the middle of its tile, and the tile starts at a multiple of the edge.
    MD_HD IVec3 brickOf(const MeshPoint& point) const {
        IVec3 brick{};
        MD_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const float along =
                static_cast<float>(point.cell[axis]) + point.offset[axis] - static_cast<float>(spare) / 2;
            brick[axis] =
                clampedIndex(along < 0 ? along + static_cast<float>(meshSize[axis]) : along, meshSize[axis]) / edge;
        }
        return brick;
    }

    int edge; // in cells: 8, or 4 for a prolate window on a small mesh
    int spare;
    IVec3 meshSize, counts;
    /// Only these bricks along x and y get blocks, since even an empty block takes room from the pairs for a while. The
    /// spans may run on round the mesh.
    std::array<Span, 2> used;
    const int* start = nullptr; // in `atoms`; one more than there are bricks
    const int* atoms = nullptr;

private:
    /// A further plane on each side allows for rounding.
    Span bricksOf(Span planes, int axis) const {
        const int size = meshSize[axis], low = planes.begin - divideUp(spare, 2) - 1, high = planes.end;
        if (planes.size() == 0 || high - low + edge >= size) return {0, counts[axis]};
        const int first = (low + size) % size / edge, last = high % size / edge;
        return {first, last + 1 + (last < first ? counts[axis] : 0)};
    }
};

} // namespace mdmini
