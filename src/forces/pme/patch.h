// These operations serve a rank's patch of the PME mesh, which is the part that its atoms can touch until the next
// search. A patch consists of whole rows along z, so it is a set of planes along x and one along y.
#pragma once

#include "atoms/particles.h"
#include "model/list_plan.h"
#include "physics/pme.h"

namespace mdmini {

/// Tables of planes have those along x, and then those along y.
struct Patch {
    Particles particles;
    IVec3 meshSize;
    /// For each plane, this says how many an atom there would have to cross to touch the mesh outside the patch.
    const int* clearance;
    /// At a search, the atoms are in these planes along x and y. The spans may run on round the mesh.
    std::array<Span, 2> homes;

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
            const int plane = planes[axis] - axis * patch.meshSize.x;
            fits = fits && crossed < patch.clearance[planes[axis]] &&
                   (patch.homes[axis].contains(plane) || patch.homes[axis].contains(plane + size));
        }
        if (!fits) particles.status->domainOverflowed = 1;
    }
};

/// Ends the run if an atom in a home slot has left the patch, since a part of its charge would be lost. An item takes
/// several slots, so that a GPU waits for their positions at once.
struct GuardPatch {
    static constexpr int slotsPerItem = 4;
    static_assert(clusterSize % slotsPerItem == 0);

    Patch patch;
    int offset; // of the step in its batch

    MD_HD int itemCount() const { return patch.particles.homeSlots / slotsPerItem; }

    MD_HD void operator()(int item) const {
        const Particles& particles = patch.particles;
        std::array<bool, slotsPerItem> isOutside{};
        MD_UNROLL
        for (int k = 0; k < slotsPerItem; ++k) {
            const std::array<int, 2> planes = patch.planesAt(Float4(particles.xq[item + k * itemCount()]).xyz());
            isOutside[k] = std::min(patch.clearance[planes[0]], patch.clearance[planes[1]]) == 0;
        }
        MD_UNROLL
        for (int k = 0; k < slotsPerItem; ++k)
            if (const int slot = item + k * itemCount(); isOutside[k] && particles.atomOf[slot] >= 0)
                particles.flag(Trouble::LeftPatch, offset, particles.atomOf[slot], 0);
    }
};

} // namespace mdmini
