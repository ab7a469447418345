// This file adds up arrays over all ranks, on the device.
#pragma once

#include "comm/add_rows.h"
#include "comm/transport.h"
#include "device/device.h"

namespace mdmini {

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
