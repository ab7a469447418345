// The operation that packs a slab's modes for the transpose between ranks.
#pragma once

#include "physics/pme.h"

namespace mdmini {

/// Copies a mode of a rank's planes between [x][y][z] and [rank][x][y][z], the order in which the ranks' rows travel.
struct ReorderModes {
    Complex *planes, *packed;
    int planeCount, rowCount, depth;
    const Span* rowsWith; // per row: all the rows of the rank that has it
    bool packs;

    MD_HD void operator()(int index) const {
        const int z = index % depth, y = index / depth % rowCount, x = index / depth / rowCount;
        const Span rows = rowsWith[y];
        Complex& other = packed[(rows.begin * planeCount + x * rows.size() + y - rows.begin) * depth + z];
        if (packs) other = planes[index];
        else planes[index] = other;
    }
};

} // namespace mdmini
