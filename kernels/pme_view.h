// A PME mesh and its atoms, as the kernels see them.
#pragma once

#include "forces/pme/pme_atoms.h"
#include "kernels/queue.h"

namespace mdmini::kernels {

/// The mesh is cut into bricks, and a block of threads takes the atoms that were in one at the last search.
struct Bricks {
    /// Returns how many cells beyond a brick's own, on both sides together, its block also serves, for atoms that move.
    /// The mesh of a prolate window has wide cells, and that of a spline has what a tile of 16 points leaves.
    MD_HD static constexpr int spareCells(bool prolate, int order) { return prolate ? 2 : 9 - order; }

    int edge; // in cells: 8, or 4 for a prolate window on a small mesh
    IVec3 meshSize;
    const int* start; // in `atoms`; one more than there are bricks
    const int* atoms;

    MD_HD IVec3 counts() const {
        return {divideUp(meshSize.x, edge), divideUp(meshSize.y, edge), divideUp(meshSize.z, edge)};
    }
    MD_HD int count() const { return counts().x * counts().y * counts().z; }
};

struct PmeView {
    PmePart part;
    PmeAtoms source;
    Bricks bricks;

    float unit; // every share of a charge is rounded to a multiple of this
    const float* tables;
    float* density; // zero between steps
    Complex* modes;
    float* potential;
};

} // namespace mdmini::kernels
