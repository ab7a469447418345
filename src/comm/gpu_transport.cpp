#include "comm/gpu_transport.h"

#include <exception>

#include "comm/mpi_session.h"

namespace mdmini {

GpuTransport::GpuTransport(GpuDevice& device, Ranks& ranks, Transport wanted)
    : device_(device), ranks_(ranks),
      mpiTakesDeviceMemory_(!ranks.areThreads() && ranks.all(MpiSession::isCudaAware()) && wanted != Transport::Staged),
      bypassesMpi_(ranks.size()) {
    if (wanted == Transport::CudaMpi && ranks.areThreads())
        wanted = Transport::Auto; // Threads have no MPI between them.
    if (wanted == Transport::CudaMpi && !mpiTakesDeviceMemory_)
        throw Error("-transport cuda-mpi needs a CUDA-aware MPI, and this one does not report that it is. Leave the "
                    "flag out, or build mdmini with such an MPI.");
    if (wanted == Transport::Auto || wanted == Transport::Peer) usesPeers_ = ranks.all(peersWork());
    if (wanted == Transport::Peer && !usesPeers_)
        throw Error("-transport peer needs the GPUs of a node to map each other's memory, and they cannot. Leave the "
                    "flag out, or let every rank see all of its node's GPUs.");
    bypassesMpi_[ranks.index()] = true;
    for (const int peer : ranks.onNode()) bypassesMpi_[peer] = bypassesMpi_[peer] || usesPeers_;
}

GpuTransport::~GpuTransport() {
    cudaStreamSynchronize(device_.stream());
    mapped_.clear();
    try {
        if (std::uncaught_exceptions() == 0) ranks_.barrier(); // An outbox must outlive its mappings.
    } catch (const CommonError&) { // The next wait for the others reports that one has failed.
    }
}

bool GpuTransport::peersWork() {
    bool works = reserve(outboxes_[0], 1) == cudaSuccess;
    int own = 0;
    cudaGetDevice(&own);
    const std::vector<int> gpus = ranks_.gatherOnNode(own);
    const std::vector<Location> locations = ranks_.gatherOnNode(outboxes_[0].location);
    for (std::size_t k = 0; works && k < locations.size(); ++k) {
        if (!ranks_.areThreads()) {
            works = ranks_.onNode()[k] == ranks_.index() || openPeer(locations[k]) != nullptr;
        } else if (gpus[k] != own) {
            const cudaError_t status = cudaDeviceEnablePeerAccess(gpus[k], 0);
            works = status == cudaSuccess || status == cudaErrorPeerAccessAlreadyEnabled;
        }
    }
    cudaGetLastError(); // a failure here must not be blamed on a later call
    return works;
}

cudaError_t GpuTransport::reserve(Outbox& outbox, std::size_t bytes) {
    if (bytes <= outbox.bytes.size()) return cudaSuccess;
    constexpr std::size_t least = std::size_t{2} << 20U; // smaller allocations share a block, and so a handle
    outgrown_.push_back(std::move(outbox.bytes));
    outbox.bytes = {device_, "outbox", std::max(least, bytes + bytes / 2)};
    outbox.location.address = outbox.bytes.data();
    return ranks_.areThreads() ? cudaSuccess : cudaIpcGetMemHandle(&outbox.location.handle, outbox.bytes.data());
}

const std::byte* GpuTransport::openPeer(const Location& location) {
    if (ranks_.areThreads()) return location.address;
    const cudaIpcMemHandle_t& handle = location.handle;
    auto& mapping = mapped_[std::string(reinterpret_cast<const char*>(&handle), sizeof(handle))];
    void* address = nullptr;
    if (!mapping && cudaIpcOpenMemHandle(&address, handle, cudaIpcMemLazyEnablePeerAccess) == cudaSuccess)
        mapping.reset(address);
    return static_cast<const std::byte*>(mapping.get());
}

void GpuTransport::exchange(const void* sent, void* received, const Route& route) {
    const auto* from = static_cast<const std::byte*>(sent);
    auto* to = static_cast<std::byte*>(received);
    const int self = ranks_.index();
    device_.queueCopy(to + route.receiveStart[self], from + route.sendStart[self], route.sendSize(self));
    if (usesPeers_) exchangeWithPeers(from, to, route);
    if (std::ranges::count(bypassesMpi_, false) > 0) exchangeThroughMpi(from, to, route);
}

void GpuTransport::exchangeWithPeers(const std::byte* sent, std::byte* received, const Route& route) {
    struct Notice {
        Location outbox;
        std::size_t start;
    };
    Outbox& outbox = outboxes_.at(turn_ = 1 - turn_);
    check(reserve(outbox, route.sendStart.back()), "sharing memory with another rank");
    std::vector<Notice> notices;
    for (const int peer : ranks_.onNode()) {
        notices.push_back({outbox.location, route.sendStart[peer]});
        if (peer == ranks_.index()) continue;
        device_.queueCopy(outbox.bytes.data() + route.sendStart[peer], sent + route.sendStart[peer],
                          route.sendSize(peer));
        ranks_.traffic.bytes += static_cast<std::int64_t>(route.sendSize(peer));
    }
    // A notice also tells its reader that this rank has finished reading the outboxes of the turn before.
    device_.synchronise();
    notices = ranks_.swapOnNode(notices);
    for (std::size_t k = 0; k < notices.size(); ++k) {
        const int peer = ranks_.onNode()[k];
        if (peer == ranks_.index() || route.receiveSize(peer) == 0) continue;
        const std::byte* theirs = openPeer(notices[k].outbox);
        if (theirs == nullptr)
            throw Error("Rank {} cannot map the GPU memory of rank {}. Run with -transport staged.", ranks_.index(),
                        peer);
        device_.queueCopy(received + route.receiveStart[peer], theirs + notices[k].start, route.receiveSize(peer));
    }
}

void GpuTransport::exchangeThroughMpi(const std::byte* sent, std::byte* received, const Route& route) {
    if (mpiTakesDeviceMemory_) {
        device_.synchronise();
        return ranks_.exchange(sent, received, route, bypassesMpi_);
    }
    if (!stagedOut_.holds(route.sendStart.back()) || !stagedIn_.holds(route.receiveStart.back())) {
        device_.synchronise();
        stagedOut_.reserve(2 * route.sendStart.back());
        stagedIn_.reserve(2 * route.receiveStart.back());
    }
    for (int rank = 0; rank < ranks_.size(); ++rank)
        if (!bypassesMpi_[rank])
            device_.queueCopy(stagedOut_.data() + route.sendStart[rank], sent + route.sendStart[rank],
                              route.sendSize(rank));
    device_.synchronise();
    ranks_.exchange(stagedOut_.data(), stagedIn_.data(), route, bypassesMpi_);
    for (int rank = 0; rank < ranks_.size(); ++rank)
        if (!bypassesMpi_[rank])
            device_.queueCopy(received + route.receiveStart[rank], stagedIn_.data() + route.receiveStart[rank],
                              route.receiveSize(rank));
}

std::string GpuTransport::describe() const {
    std::string throughMpi = mpiTakesDeviceMemory_ ? "CUDA-aware MPI"
                                                   : fmt::format("{}, staged through pinned host memory",
                                                                 ranks_.areThreads() ? "copies" : "MPI");
    if (!usesPeers_) return throughMpi;
    return std::ranges::count(bypassesMpi_, false) > 0
               ? fmt::format("peer memory within a node, and otherwise {}", throughMpi)
               : "peer memory";
}

} // namespace mdmini
