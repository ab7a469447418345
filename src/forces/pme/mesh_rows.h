// These operations move rows of a PME mesh, or of its modes, into messages and out of them.
#pragma once

#include "base/vec.h"

namespace mdmini {

/// Rows lie `stride` apart in a mesh, and without gaps in a message. An item is one of a row's `lanes`, which take
/// turns at its numbers.
struct MeshRows {
    float *mesh, *message;
    int length, stride, lanes;

    template <class Device> static constexpr int lanesOn = Device::queues ? 16 : 1;

    MD_HD float* inMesh(int row) const { return mesh + std::ptrdiff_t{row} * stride; }
    MD_HD float* inMessage(int place) const { return message + std::ptrdiff_t{place} * length; }

    /// Sets the item's part of a row to `valueAt(z)`. It waits for several values at once, since every waiting thread
    /// of a GPU takes room from the pairs.
    template <class ValueAt> MD_HD void fill(float* row, int item, ValueAt valueAt) const {
        constexpr int atOnce = 6;
        for (int first = item % lanes; first < length; first += atOnce * lanes) {
            std::array<float, atOnce> values{};
            MD_UNROLL
            for (int k = 0; k < atOnce; ++k)
                if (const int z = first + k * lanes; z < length) values[k] = valueAt(z);
            MD_UNROLL
            for (int k = 0; k < atOnce; ++k)
                if (const int z = first + k * lanes; z < length) row[z] = values[k];
        }
    }
};

/// Copies a listed row of the mesh into a message, or out of it.
struct CopyMeshRows {
    MeshRows rows;
    const int* listed;
    bool packs;

    MD_HD void operator()(int item) const {
        const int place = item / rows.lanes;
        float *own = rows.inMesh(listed[place]), *sent = rows.inMessage(place);
        rows.fill(packs ? sent : own, item, [from = packs ? own : sent](int z) { return from[z]; });
    }
};

/// Adds to a listed row of a slab what the other ranks have sent for it, in their order.
struct AddMeshRows {
    MeshRows rows;
    const int* listed;
    int rankCount;
    const int* places; // in the message, for each listed row and rank; -1 for none

    MD_HD void operator()(int item) const {
        const int index = item / rows.lanes;
        float* sums = rows.inMesh(listed[index]);
        for (int rank = 0; rank < rankCount; ++rank)
            if (const int place = places[index * rankCount + rank]; place >= 0)
                rows.fill(sums, item, [&](int z) { return sums[z] + rows.inMessage(place)[z]; });
    }
};

} // namespace mdmini
