// This file adds up arrays over all ranks, on the device.
#pragma once

#include "comm/transport.h"
#include "device/device.h"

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

/// RankSums replaces short arrays by their sums over all ranks. Without a transport there is one rank, and no work.
template <ComputeDevice Device> class RankSums {
public:
    RankSums(Device& device, Transport* transport, int rankCount, int longest)
        : device_(device), transport_(transport), rankCount_(rankCount),
          rows_(device, "other ranks' sums", transport != nullptr ? rankCount * longest : 0) {}

    /// This is collective. `values` points into the device's memory.
    void complete(double* values, int count) const {
        if (transport_ == nullptr) return;
        transport_->exchange(values, rows_.data(), Route::toAll(rankCount_, count * sizeof(double)));
        device_.forEach(count, AddRows<double>{rows_.data(), rankCount_, count, values});
    }

private:
    Device& device_;
    Transport* transport_;
    int rankCount_;
    ArrayOn<Device, double> rows_;
};

} // namespace mdmini
