// A PME mesh and its atoms, as the kernels see them.
#pragma once

#include "forces/pme/pme_atoms.h"
#include "kernels/queue.h"

namespace mdmini::kernels {

/// The mesh is cut into bricks, and a block of threads takes the atoms that were in one at the last search.
struct Bricks {
    static constexpr int edge = 8;       // mesh cells
    static constexpr int tileWidth = 16; // mesh points that a block keeps in shared memory, per axis
    /// Returns how many cells along an axis hold atoms that touch only the tile. The spare ones are for atoms that
    /// move.
    MD_HD static constexpr int tileCells(int order) { return tileWidth + 1 - order; }

    IVec3 meshSize;   // as stored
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
    const float* inverseModuli;
    float* density; // zero between steps
    Complex* modes;
    const float* potential;
};

} // namespace mdmini::kernels
