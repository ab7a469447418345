// These operations find which of a rank's atoms the others need. They work from where the atoms really are, so they
// hold for any box, for halos that reach past a neighbour, and for update groups of any size.
#pragma once

#include "atoms/boundaries.h"
#include "atoms/send_lists.h"
#include "model/folded_terms.h"

namespace mdmini {

/// Tells whether any image of a point is within `reach` of a region.
MD_HD bool isNear(Vec3 x, const Region& region, const Box& box, float reach) {
    const Vec3 half = 0.5F * (region.high - region.low);
    const auto gap2 = [&](Vec3 d, int axis) { return square(positivePart(std::abs(d[axis]) - half[axis])); };
    // Calls `isClose` with each image along a box vector that comes within reach along that axis.
    const auto anyImage = [&](Vec3 d, int axis, auto isClose) {
        constexpr int most = 8; // boxes away; This only ends the loop for a position that is not finite.
        const float extent = half[axis] + reach, boxes = (-extent - d[axis]) * box.inverse[axis][axis];
        for (int k = clampedIndex(boxes + most, 2 * most) + 1 - most; k <= most; ++k) {
            const Vec3 image = d + static_cast<float>(k) * box.vectors[axis];
            if (!(image[axis] < extent)) break;
            if (isClose(image)) return true;
        }
        return false;
    };
    return anyImage(x - region.low - half, 2, [&](Vec3 alongZ) {
        return anyImage(alongZ, 1, [&](Vec3 d) {
            d.x -= std::rint(d.x * box.inverse.x.x) * box.vectors.x.x;
            return gap2(d, 0) + gap2(d, 1) + gap2(d, 2) < square(reach);
        });
    });
}

/// Every rank tells all others what it needs, in a row of integers. First come the bits of six distances, by which its
/// atoms stick out of its domain's low and high sides. Then come atoms that it asks for by number, padded with -1.
struct Requests {
    static constexpr int sides = 6;
    /// This is the slot of an atom that a rank has asked for.
    static constexpr int wanted = Particles::absent - 1;

    Boundaries boundaries;
    const int* rows;
    int length; // of a row
    int self;
    float reach; // nm

    /// Tells whether another rank needs an atom because of where it is.
    MD_HD bool isInReach(int rank, Vec3 x, const Box& box) const {
        Region region = boundaries.regionOf(rank, box);
        for (int axis = 0; axis < 3; ++axis) {
            region.low[axis] -= std::bit_cast<float>(rows[rank * length + axis]);
            region.high[axis] += std::bit_cast<float>(rows[rank * length + 3 + axis]);
        }
        return isNear(x, region, box, reach);
    }
};

/// Looks at one of a table's terms. If that has a home atom, it marks the others as wanted, since a term may reach
/// further than a pair, as a restraint between molecules does. The home atom then also decides for the term's batch.
struct FindPartners {
    Particles particles;
    TermList terms;
    int* atomOfBatch; // It may be null.

    MD_HD void operator()(int index) const {
        const BondedTerm term = terms[index];
        int own = -1;
        for (const int atom : term.atoms) own = particles.isHome(atom) ? atom : own;
        if (own < 0 || term.parameters < 0) return;
        if (atomOfBatch != nullptr) atomOfBatch[index / BondedTable::batchSize] = own;
        for (const int atom : term.atoms)
            if (!particles.isHome(atom)) particles.slotOf[atom] = Requests::wanted;
    }
};

/// Starts an element of this rank's row of requests.
struct WriteRequest {
    Items wanted;
    int* row;

    MD_HD void operator()(int k) const {
        const int place = k - Requests::sides;
        if (place < 0) row[k] = 0;
        else row[k] = place < wanted.size() ? wanted[place] : -1;
    }
};

/// Raises the distances in this rank's row of requests, if a home atom is outside its domain.
struct MeasureOverhang {
    GroupPlaces groups;
    Boundaries boundaries;
    int domain;
    int* row;

    MD_HD void operator()(int atom) const {
        if (!groups.particles.isHome(groups.leaderOf[atom])) return; // Only an overflow parts them.
        const Cell& cell = *groups.particles.cell;
        const Vec3 leader = groups.leaderAt(atom), own = cell.wrap(groups.particles.position(atom));
        const Vec3 x = leader + cell.box.nearImage(own - leader);
        const Region region = boundaries.regionOf(domain, cell.box);
        for (int side = 0; side < Requests::sides; ++side) {
            const int axis = side % 3;
            const float out = side < 3 ? region.low[axis] - x[axis] : x[axis] - region.high[axis];
            if (out > 0 && out < farAway) raiseAtomically(row[side], std::bit_cast<int>(out));
        }
    }
};

/// Lists a home atom for each rank that it is near.
struct ListNearAtoms {
    Particles particles;
    Requests requests;
    SendLists lists;

    MD_HD void operator()(int atom) const {
        const Vec3 x = particles.cell->wrap(particles.position(atom));
        for (int rank = 0; rank < requests.boundaries.domainCount(); ++rank)
            if (rank != requests.self && requests.isInReach(rank, x, particles.cell->box)) lists.add(rank, atom);
    }
};

/// Lists the atom in an element of the requests, if it is at home here and is not on its way already.
struct ListWantedAtoms : ListNearAtoms {
    MD_HD void operator()(int k) const {
        const int rank = k / requests.length, atom = requests.rows[k];
        if (k % requests.length < Requests::sides || atom < 0 || !particles.isHome(atom)) return;
        if (!requests.isInReach(rank, particles.cell->wrap(particles.position(atom)), particles.cell->box))
            lists.add(rank, atom);
    }
};

} // namespace mdmini
