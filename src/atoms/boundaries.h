// This file places the boundaries between domains. The brick is cut along x, each slice along y, and each of those
// pieces along z. A histogram of the work in each piece says where.
#pragma once

#include "atoms/particles.h"

namespace mdmini {

/// An axis-aligned block of space.
struct Region {
    Vec3 low, high;
};

/// Every rank has the same boundaries. They are in fractions of the brick's edges.
struct Boundaries {
    /// Within a bin, the work is taken to be spread evenly.
    static constexpr int binsPerPart = 64;

    IVec3 grid;
    float* starts; // of each part along x, then of each along y, and then of each along z

    MD_HD int domainCount() const { return grid.x * grid.y * grid.z; }
    /// Returns the number of pieces that the cuts along the axes before this one make.
    MD_HD int piecesBefore(int axis) const { return (axis > 0 ? grid.x : 1) * (axis > 1 ? grid.y : 1); }
    MD_HD float* startsIn(int axis, int piece) const { return starts + axis * domainCount() + piece * grid[axis]; }

    /// Returns the piece that a point is in after the cuts along so many axes. After all three, that is its domain.
    MD_HD int pieceAt(Vec3 fractions, int axes = 3) const {
        int piece = 0;
        for (int axis = 0; axis < axes; ++axis) {
            int part = grid[axis] - 1;
            while (part > 0 && !(fractions[axis] >= startsIn(axis, piece)[part])) --part;
            piece = piece * grid[axis] + part;
        }
        return piece;
    }

    /// Returns a domain's block, in nm.
    MD_HD Region regionOf(int domain, const Box& box) const {
        Region region{};
        for (int axis = 2, piece = domain; axis >= 0; --axis) {
            const int part = piece % grid[axis];
            const float* own = startsIn(axis, piece /= grid[axis]);
            region.low[axis] = box.vectors[axis][axis] * own[part];
            region.high[axis] = box.vectors[axis][axis] * (part + 1 < grid[axis] ? own[part + 1] : 1);
        }
        return region;
    }
};

/// An update group belongs to the domain that has its leader.
struct GroupPlaces {
    Particles particles;
    const int* leaderOf;

    MD_HD Vec3 leaderAt(int atom) const { return particles.cell->wrap(particles.position(leaderOf[atom])); }
    MD_HD Vec3 fractionsOf(int atom) const {
        return elementwise(leaderAt(atom), diagonalOf(particles.cell->box.inverse));
    }
};

/// Works out what a home atom has cost, in list entries, from the room that the pair lists have taken.
struct MeasureWork {
    Particles particles;
    const unsigned* chunks;
    int entriesPerChunk;
    int* workPerAtom;

    MD_HD void operator()(int /*only*/) const {
        constexpr int otherWork = 30; // The rest of a step costs about as much as so many entries.
        if (particles.status->domainOverflowed != 0) return;
        *workPerAtom =
            otherWork + static_cast<int>(std::int64_t{*chunks} * entriesPerChunk / std::max(particles.home.size(), 1));
    }
};

/// Adds an atom's work to its piece's histogram along `axis`. Of a large system, a sample of the atoms is enough. The
/// work is a whole number, so that the order of the additions does not matter.
struct CountWork {
    GroupPlaces groups;
    Boundaries boundaries;
    int axis, sampleStride;
    const int* workPerAtom;
    double* histograms;

    MD_HD void operator()(int atom) const {
        if (atom % sampleStride != 0) return;
        const Vec3 at = groups.fractionsOf(atom);
        const int bins = Boundaries::binsPerPart * boundaries.grid[axis];
        const int bin = clampedIndex(at[axis] * static_cast<float>(bins), bins);
        addAtomically(histograms[boundaries.pieceAt(at, axis) * bins + bin], static_cast<double>(*workPerAtom));
    }
};

/// Cuts a piece into parts with equal work, or without any work into equal parts, and clears its histogram.
struct PlaceBoundaries {
    Boundaries boundaries;
    int axis;
    double* histograms;

    MD_HD void operator()(int piece) const {
        const int parts = boundaries.grid[axis], bins = Boundaries::binsPerPart * parts;
        double* work = histograms + piece * bins;
        float* starts = boundaries.startsIn(axis, piece);
        double total = 0, before = 0;
        for (int bin = 0; bin < bins; ++bin) total += work[bin];
        for (int part = 0; part < parts; ++part) starts[part] = static_cast<float>(part) / static_cast<float>(parts);
        for (int bin = 0, part = 1; bin < bins; before += work[bin], work[bin++] = 0)
            for (; part < parts && parts * (before + work[bin]) > part * total; ++part)
                starts[part] = static_cast<float>((bin + (part * total / parts - before) / work[bin]) / bins);
    }
};

} // namespace mdmini
