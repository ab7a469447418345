// This file carries a GPU's arrays between ranks.
#pragma once

#include <map>

#include "comm/transport.h"
#include "device/gpu/gpu_device.h"

namespace mdmini {

/// Moves device memory between ranks. Within a node it goes straight from GPU to GPU where they can map
/// each other's memory. All else goes through the ranks' channel: from the device if that is an MPI which can take it,
/// or else through pinned host memory. The host waits for the main stream; no kernel waits, so ranks may share a GPU.
class GpuTransport {
public:
    /// Chooses the way of sending. It is collective, and throws if the ranks cannot have what is `wanted`.
    GpuTransport(GpuDevice& device, Ranks& ranks, Transport wanted);
    ~GpuTransport();
    GpuTransport(const GpuTransport&) = delete;
    GpuTransport& operator=(const GpuTransport&) = delete;

    /// Sends once the main stream has caught up, and is collective. What is queued afterwards sees the received data.
    void exchange(const void* sent, void* received, const Route& route);

    std::string describe() const;

private:
    /// Another thread finds memory by its address, and another process by its handle.
    struct Location {
        const std::byte* address;
        cudaIpcMemHandle_t handle;
    };
    /// An Outbox is memory that the node's other ranks read from.
    struct Outbox {
        DeviceArray<std::byte> bytes;
        Location location{};
    };

    bool peersWork();
    cudaError_t reserve(Outbox& outbox, std::size_t bytes);
    const std::byte* openPeer(const Location& location);
    void exchangeWithPeers(const std::byte* sent, std::byte* received, const Route& route);
    void exchangeThroughMpi(const std::byte* sent, std::byte* received, const Route& route);

    GpuDevice& device_;
    Ranks& ranks_;
    bool mpiTakesDeviceMemory_;
    std::vector<bool> bypassesMpi_; // per rank
    bool usesPeers_ = false;

    std::array<Outbox, 2> outboxes_; // in turn, so that one is free while peers may still read the other
    int turn_ = 0;
    std::vector<DeviceArray<std::byte>> outgrown_; // peers have them mapped until the end
    std::map<std::string, Owned<void*, cudaIpcCloseMemHandle>> mapped_;
    PinnedArray<std::byte> stagedOut_, stagedIn_;
};

} // namespace mdmini
