// This file carries the CPU's arrays between ranks.
#pragma once

#include "comm/transport.h"

namespace mdmini {

class CpuDevice;

/// A CpuTransport moves host memory, which the ranks can send as it is.
class CpuTransport final : public Transport {
public:
    CpuTransport(CpuDevice& /*device*/, Ranks& ranks, const TransportOptions& /*wanted*/) : ranks_(ranks) {}

    void exchange(const void* sent, void* received, const Route& route) override {
        ranks_.exchange(sent, received, route);
    }
    std::vector<std::string> describe() const override {
        return {fmt::format("Ranks exchange data by {}.", ranks_.areThreads() ? "shared memory" : "MPI")};
    }

private:
    Ranks& ranks_;
};

} // namespace mdmini
