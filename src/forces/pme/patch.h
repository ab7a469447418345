// These operations serve a rank's patch of the PME mesh, which is the part that its atoms can touch until the next
// search. A patch consists of whole rows along z, so it is a set of planes along x and one along y.
#pragma once

#include "atoms/particles.h"
#include "physics/pme.h"

namespace mdmini {

/// Tables of planes have those along x, and then those along y.
struct Patch {
    Particles particles;
    IVec3 meshSize;
    /// For each plane, this says how many an atom there would have to cross to touch the mesh outside the patch.
    const int* clearance;

    MD_HD std::array<int, 2> planesAt(Vec3 x) const {
        const IVec3 cell = MeshPoint(x, particles.cell->box, meshSize).cell;
        return {cell.x, meshSize.x + cell.y};
    }
};

/// Notes how many planes a home atom may cross before the next search, and flags an overflow if the patch is too small
/// for that. An update group flies at about the speed of its leader.
struct MeasurePatch {
    Patch patch;
    const int* leaderOf;
    float speedLimit, flight; // nm/ps, and the nm that are allowed for it
    int *crossings, *fastest; // for each plane; the bits of the highest speed above the limit

    MD_HD void operator()(int atom) const {
        const Particles& particles = patch.particles;
        const float speed = leaderOf[atom] == atom ? norm(particles.v[atom].xyz()) : 0;
        bool fits = !(speed > speedLimit);
        if (!fits) raiseAtomically(*fastest, std::bit_cast<int>(speed));
        const Mat3& inverse = particles.cell->box.inverse;
        const std::array<int, 2> planes = patch.planesAt(particles.position(atom));
        for (int axis = 0; axis < 2; ++axis) {
            const float boxes = flight * norm(Vec3{inverse.x[axis], inverse.y[axis], inverse.z[axis]});
            const int size = patch.meshSize[axis], crossed = clampedIndex(boxes * static_cast<float>(size), size) + 1;
            if (crossings[planes[axis]] != crossed) crossings[planes[axis]] = crossed;
            fits = fits && crossed < patch.clearance[planes[axis]];
        }
        if (!fits) particles.status->domainOverflowed = 1;
    }
};

/// Ends the run if the atom in a home slot has left the patch, since a part of its charge would be lost.
struct GuardPatch {
    Patch patch;
    int offset; // of the step in its batch

    MD_HD void operator()(int slot) const {
        const Particles& particles = patch.particles;
        const std::array<int, 2> planes = patch.planesAt(Float4(particles.xq[slot]).xyz());
        if (std::min(patch.clearance[planes[0]], patch.clearance[planes[1]]) == 0 && particles.atomOf[slot] >= 0)
            particles.flag(Trouble::LeftPatch, offset, particles.atomOf[slot], 0);
    }
};

/// Rows lie `stride` apart in a mesh, and without gaps in a message. An item is one of a row's `lanes`, which take
/// turns at its points.
struct MeshRows {
    float *mesh, *message;
    int length, stride, lanes;

    MD_HD float* inMesh(int row) const { return mesh + std::ptrdiff_t{row} * stride; }
    MD_HD float* inMessage(int place) const { return message + std::ptrdiff_t{place} * length; }
};

/// Copies a listed row of the mesh into a message, or out of it.
struct CopyMeshRows {
    MeshRows rows;
    const int* listed;
    bool packs;

    MD_HD void operator()(int item) const {
        const int place = item / rows.lanes;
        float *own = rows.inMesh(listed[place]), *sent = rows.inMessage(place);
        for (int z = item % rows.lanes; z < rows.length; z += rows.lanes)
            (packs ? sent : own)[z] = (packs ? own : sent)[z];
    }
};

/// Adds to a row of a slab what the other ranks have sent for it, in their order.
struct AddMeshRows {
    MeshRows rows;
    int firstRow, rankCount;
    const int* places; // in the message, for each row and rank; -1 for none

    MD_HD void operator()(int item) const {
        const int row = item / rows.lanes, lane = item % rows.lanes;
        float* sums = rows.inMesh(firstRow + row);

        for (int rank = 0; rank < rankCount; ++rank)
            if (const int place = places[row * rankCount + rank]; place >= 0)
                for (int z = lane; z < rows.length; z += rows.lanes) sums[z] += rows.inMessage(place)[z];
    }
};

} // namespace mdmini
