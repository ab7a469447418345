#include "comm/gpu_peers.h"

#include <exception>
#include <utility>

namespace mdmini {

template <class Change> void GpuPeers::changeLinks(Change change) {
    std::vector<kernels::PeerLinks> links = device_.download(links_);
    change(links.front());
    device_.upload(links_, links);
}

GpuPeers::GpuPeers(GpuDevice& device, Ranks& ranks) : device_(device), ranks_(ranks) {
    if (ranks.onNode().size() > kernels::mostPeers) return;
    latePeer_.reserve(1);
    setPatience(0);
    const bool hasAccess = !ranks.areThreads() || enableAccess();
    work_ = openInboxes(1) && hasAccess;
    cudaGetLastError(); // A failure here must not be blamed on a later call.
}

GpuPeers::~GpuPeers() {
    try {
        if (std::uncaught_exceptions() == 0) closeInboxes();
    } catch (const Error&) { // The next wait for the others reports that one has failed.
    }
}

bool GpuPeers::enableAccess() {
    const int own = device_.options().gpu.value();
    return std::ranges::all_of(ranks_.gatherOnNode(own), [&](int other) {
        const cudaError_t status = other == own ? cudaSuccess : cudaDeviceEnablePeerAccess(other, 0);
        return status == cudaSuccess || status == cudaErrorPeerAccessAlreadyEnabled;
    });
}

/// An inbox must outlive the others' writes to it, and their mappings.
void GpuPeers::closeInboxes() {
    device_.synchronise();
    mapped_.clear();
    ranks_.gatherOnNode(0);
    inbox_ = {};
}

bool GpuPeers::openInboxes(std::size_t room) {
    struct Location {
        void* address;
        cudaIpcMemHandle_t handle;
    };
    constexpr std::size_t least = std::size_t{2} << 20U; // Smaller allocations share a block, and so a handle.
    constexpr std::size_t alignment = alignof(kernels::InboxHead);
    const auto count = static_cast<int>(ranks_.onNode().size()), self = ranks_.indexOnNode();
    room_ = std::max(room, least / count / 2) / alignment * alignment + alignment;
    inbox_ = {device_, "inbox", sizeof(kernels::InboxHead) + 2 * count * room_};
    Location own{inbox_.data(), {}};
    bool isOpen = ranks_.areThreads() || cudaIpcGetMemHandle(&own.handle, own.address) == cudaSuccess;
    std::vector<Location> all = ranks_.gatherOnNode(own);
    for (int peer = 0; peer < count && isOpen && !ranks_.areThreads(); ++peer) {
        if (peer == self) continue;
        isOpen =
            cudaIpcOpenMemHandle(&all[peer].address, all[peer].handle, cudaIpcMemLazyEnablePeerAccess) == cudaSuccess;
        if (isOpen) mapped_.emplace_back(all[peer].address);
    }
    changeLinks([&](kernels::PeerLinks& links) {
        links.self = self;
        links.count = count;
        links.room = room_;
        links.turn = 0;
        for (int peer = 0; peer < count; ++peer)
            links.inboxes.at(peer) = static_cast<kernels::InboxHead*>(all[peer].address);
    });
    return isOpen;
}

void GpuPeers::exchange(const std::byte* sent, std::byte* received, const Route& route) {
    const auto messagesOf = [&](std::byte* data, const std::vector<Route::Message>& all) {
        kernels::PeerMessages messages{};
        for (const int rank : ranks_.onNode()) {
            messages.data.at(messages.count) = data + all[rank].start;
            messages.size.at(messages.count++) = all[rank].size;
        }
        return messages;
    };
    const kernels::PeerMessages outgoing = messagesOf(const_cast<std::byte*>(sent), route.sent);
    if (!device_.isRecording()) {
        // Kernels find the inboxes through the links, so graphs stay good when those grow.
        const std::size_t longest = std::ranges::max(ranks_.gatherOnNode(std::ranges::max(outgoing.size)));
        if (longest > room_) {
            closeInboxes();
            if (!openInboxes(longest + longest / 16))
                throw Error("Rank {} cannot map the GPU memory of the others. Run with -transport staged.",
                            ranks_.index());
        }
    }
    kernels::sendToPeers(device_.queue(), links_.data(), outgoing, received + route.received[ranks_.index()].start,
                         device_.isRecording());
    if (!device_.isRecording()) orderOnHost();
    kernels::takeFromPeers(device_.queue(), links_.data(), messagesOf(received, route.received));
}

/// Threads have their streams wait for each other's events. Processes wait themselves.
void GpuPeers::orderOnHost() {
    if (!ranks_.areThreads()) {
        device_.synchronise();
        ranks_.gatherOnNode(0);
        return;
    }
    check(cudaEventRecord(sent_.get(), device_.stream()), "sending to another rank");
    for (void* theirs : ranks_.gatherOnNode<void*>(sent_.get()))
        check(cudaStreamWaitEvent(device_.stream(), static_cast<cudaEvent_t>(theirs)), "waiting for another rank");
    ranks_.gatherOnNode(0); // No event may be recorded again, or destroyed, before all have used it.
}

void GpuPeers::setPatience(double seconds) {
    changeLinks([&](kernels::PeerLinks& links) {
        links.patience = std::llround(1e9 * seconds);
        links.hasGivenUp = false;
        *(links.latePeer = latePeer_.data()) = -1;
    });
}

std::optional<int> GpuPeers::lateRank() const {
    const int peer = *latePeer_.data();
    return peer >= 0 ? std::optional(ranks_.onNode().at(peer)) : std::nullopt;
}

double GpuPeers::takeWaitingTime() {
    long long waited = 0;
    changeLinks([&](kernels::PeerLinks& links) { waited = std::exchange(links.waited, 0); });
    return 1e-9 * static_cast<double>(waited);
}

} // namespace mdmini
