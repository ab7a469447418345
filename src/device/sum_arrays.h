// The arrays behind GlobalSums.
#pragma once

#include "device/device.h"

namespace mdmini {

template <ComputeDevice Device> struct SumArrays {
    GlobalSums view() const { return {.rows = rows.data(), .totals = totals.data(), .width = width, .exact = exact}; }

    /// Runs `op` on the items, and if its results are `wanted`, adds them to the sums from `column` on.
    template <class Op> void add(Items items, const Op& op, int column, bool wanted = true) const {
        if (wanted) device.sum(items, op, view(), column);
        else device.forEach(items, op);
    }

    Device& device;
    int width;
    bool exact;
    ArrayOn<Device, double> totals{device, "sums", width}, rows{device, "partial sums", width*GlobalSums::rowCount};
};

} // namespace mdmini
