// This file carries a GPU's arrays to the other ranks of its node, through peer memory.
#pragma once

#include "comm/ranks.h"
#include "device/gpu/gpu_device.h"
#include "kernels/peer_exchange.h"

namespace mdmini {

/// Each rank has an inbox that the others write to. Threads know it by its address, and processes map it by CUDA's IPC.
/// Within a graph, the kernel that sends also waits for the others. Outside one, the host sees to the order, so that no
/// kernel ever waits for work that has not been queued.
class GpuPeers {
public:
    /// This is collective. The ranks must agree that all `work` before they exchange anything.
    GpuPeers(GpuDevice& device, Ranks& ranks);
    ~GpuPeers();
    GpuPeers(const GpuPeers&) = delete;
    GpuPeers& operator=(const GpuPeers&) = delete;

    bool work() const { return work_; }
    /// Moves the route's messages to and from this node's other ranks. An exchange that is recorded must have run once.
    void exchange(const std::byte* sent, std::byte* received, const Route& route);

    /// Waits for the device, forgets who was late, and has kernels wait so many seconds from now on.
    void setPatience(double seconds);
    /// Returns a rank whose message a kernel has waited for in vain, if any.
    std::optional<int> lateRank() const;
    /// Waits for the device, and returns the seconds that kernels have waited since the last call.
    double takeWaitingTime();

private:
    bool enableAccess();
    bool openInboxes(std::size_t room);
    void closeInboxes();
    void orderOnHost();
    template <class Change> void changeLinks(Change change);

    GpuDevice& device_;
    Ranks& ranks_;
    bool work_ = false;
    std::size_t room_ = 0;
    DeviceArray<std::byte> inbox_;
    std::vector<Owned<void*, cudaIpcCloseMemHandle>> mapped_;
    DeviceArray<kernels::PeerLinks> links_{device_, "links to other GPUs", 1};
    PinnedArray<int> latePeer_;
    CudaEvent sent_ = makeEvent();
};

} // namespace mdmini
