// This file says how a device's arrays travel between ranks. comm/gpu_transport.h has the GPU's side.
#pragma once

#include <optional>

#include "comm/ranks.h"

namespace mdmini {

/// These are the user's wishes for how ranks on GPUs send each other data.
struct TransportOptions {
    enum class Path { Auto, Peer, Nccl, CudaMpi, Staged };

    Path path = Path::Auto;
    std::optional<bool> kernelsWait{}; // for other ranks' data; otherwise the host does
};

/// A Transport moves device memory between ranks. An exchange takes its turn among the device's operations.
class Transport {
public:
    virtual ~Transport() = default;

    /// This is collective. What is queued afterwards sees the received data, and may change the sent.
    virtual void exchange(const void* sent, void* received, const Route& route) = 0;
    /// Throws if an exchange that the device has come to has failed.
    virtual void requireDelivered() const {}
    /// Waits for the device, and adds what it has counted to the ranks' traffic.
    virtual void noteTraffic() {}
    /// Returns lines for the log.
    virtual std::vector<std::string> describe() const = 0;
};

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
