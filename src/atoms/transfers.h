// These operations pack and unpack what travels between ranks.
#pragma once

#include <bit>

#include "atoms/particles.h"
#include "physics/pme.h"

namespace mdmini {

/// Packs the position and charge of one of `atoms`.
struct PackPositions {
    Particles particles;
    const int* atoms;
    Float4* packed;

    MD_HD void operator()(int k) const { packed[k] = particles.xq[particles.slotOf[atoms[k]]]; }
};

/// Unpacks a halo atom's position. Its owner computes its force, so what this rank's kernels added to it is dropped.
struct UnpackHalo {
    Particles particles;
    const Float4* received;

    MD_HD void operator()(int k) const {
        const int slot = particles.slotOf[particles.count + k];
        const Vec3 move = received[k].xyz() - particles.xq[slot].xyz();
        const Vec3 shift = particles.cell->box.nearImage(move) - move; // stays in the image that the pair list knows
        particles.xq[slot] = pack(received[k].xyz() + shift, received[k].w);
        particles.f[slot] = {};
    }
};

/// Adds a force that has come back for one of `atoms`. An atom may get forces from several slabs of the mesh.
struct AddReturnedForces {
    Particles particles;
    const int* atoms;
    const Float4* received;

    MD_HD void operator()(int k) const { particles.addForce(particles.slotOf[atoms[k]], received[k].xyz()); }
};

/// Sets one force to zero.
struct ClearForces {
    Float4* f;

    MD_HD void operator()(int k) const { f[k] = {}; }
};

/// Copies a mode of a rank's planes between [x][y][z] and [rank][x][y][z], the order in which the ranks' rows travel.
struct ReorderModes {
    Complex *planes, *packed;
    int planeCount, rowCount, depth;
    const Span* rowsWith; // per row: all the rows of the rank that has it
    bool packs;

    MD_HD Complex& packedFor(int index) const {
        const int z = index % depth, y = index / depth % rowCount, x = index / depth / rowCount;
        const Span rows = rowsWith[y];
        return packed[(rows.begin * planeCount + x * rows.size() + y - rows.begin) * depth + z];
    }
    MD_HD void operator()(int index) const {
        Complex& other = packedFor(index);
        if (packs) other = planes[index];
        else planes[index] = other;
    }
};

/// Raises `farthest` to the bits of how far a home atom has moved, apart from following the box.
struct MeasureTravel {
    Particles particles;
    const Vec3* origins; // in box fractions
    int* farthest;

    MD_HD void operator()(int atom) const {
        const Box& box = particles.cell->box;
        const float distance = norm(box.nearImage(particles.position(atom) - origins[atom] * box.vectors));
        const int bits = std::bit_cast<int>(distance < farAway ? distance : float{farAway});
        raiseAtomically(*farthest, bits);
    }
};

} // namespace mdmini
