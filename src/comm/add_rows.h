// The operation that adds up what the ranks have sent.
#pragma once

#include "base/vec.h"

namespace mdmini {

/// Adds up one element of every rank's row, in the order of the ranks, so that any rank gets the same bits.
template <class T> struct AddRows {
    const T* rows;
    int rowCount, length;
    T* sums;

    MD_HD void operator()(int k) const {
        T sum = 0;
        for (int row = 0; row < rowCount; ++row) sum += rows[static_cast<std::size_t>(row) * length + k];
        sums[k] = sum;
    }
};

} // namespace mdmini
