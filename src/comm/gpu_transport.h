// This file chooses how a GPU's arrays travel between ranks.
#pragma once

#include "comm/gpu_nccl.h"
#include "comm/gpu_peers.h"
#include "comm/transport.h"

namespace mdmini {

/// Within a node, data goes through peer memory. What is left goes by NCCL, or else through the ranks' channel: from
/// the device if that is an MPI which can take it, or through pinned host memory. Only the first two can be part of a
/// graph.
class GpuTransport final : public Transport {
public:
    /// Takes the best paths that have carried a trial message. It is collective, and throws if the ranks cannot have
    /// what is `wanted`.
    GpuTransport(GpuDevice& device, Ranks& ranks, const TransportOptions& wanted);

    void exchange(const void* sent, void* received, const Route& route) override;
    void requireDelivered() const override;
    void noteTraffic() override;
    std::vector<std::string> describe() const override;

private:
    void choosePeers(TransportPath wanted);
    void chooseFarPath(TransportPath wanted);
    bool mayWaitInKernels();
    bool passesTrial(bool inGraph);
    bool hasFarRanks() const { return std::ranges::count(isNear_, false) > 0; }
    void exchangeStaged(const std::byte* sent, std::byte* received, const Route& route);

    GpuDevice& device_;
    Ranks& ranks_;
    std::vector<bool> isNear_; // for this rank, and for those that peer memory reaches
    std::optional<GpuPeers> peers_;
    std::unique_ptr<Nccl> nccl_;
    bool mpiTakesDeviceMemory_ = false, kernelsWait_ = false;
    PinnedArray<std::byte> stagedOut_, stagedIn_;
    std::vector<std::string> notes_;
};

} // namespace mdmini
