// This file says how a device's arrays travel between ranks.
#pragma once

#include <optional>

#include "comm/ranks.h"

namespace mdmini {

enum class TransportPath { Auto, Peer, Nccl, CudaMpi, Staged };

/// These are the user's wishes for how ranks on GPUs send each other data.
struct TransportOptions {
    TransportPath path = TransportPath::Auto;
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

} // namespace mdmini
