// The kernels by which the GPUs of a node write into each other's memory.
#pragma once

#include <array>
#include <cstddef>

#include "kernels/queue.h"

namespace mdmini::kernels {

constexpr int mostPeers = 16;

/// An inbox starts with this head. Two halves follow, which exchanges use in turn, each with room for a message from
/// every peer. So a peer may write its next message while this rank still reads the last.
struct alignas(256) InboxHead {
    std::array<unsigned, mostPeers> turnsDone; // by each peer
};

/// PeerLinks is one rank's state, in its GPU's memory. Peers are numbered on the node, and include this rank.
struct PeerLinks {
    int self, count;
    std::array<InboxHead*, mostPeers> inboxes;
    std::size_t room; // for one message, in bytes

    long long patience; // ns
    int* latePeer;      // in the host's memory: -1, or a peer whose message has not come in that time
    unsigned turn, blocksDone;
    bool hasGivenUp;
    long long waited; // ns
};

/// These are the bytes of an exchange that go to each peer, or that come from each. Sizes are multiples of four.
struct PeerMessages {
    int count;
    std::array<std::byte*, mostPeers> data;
    std::array<std::size_t, mostPeers> size;
};

/// Writes the messages into the peers' inboxes, and that for this rank straight to `toSelf`. If it `waits`, the kernel
/// ends only once theirs have come.
void sendToPeers(Queue queue, PeerLinks* links, const PeerMessages& messages, std::byte* toSelf, bool waits);
/// Copies the peers' messages of the last exchange out of this rank's inbox.
void takeFromPeers(Queue queue, const PeerLinks* links, const PeerMessages& messages);

} // namespace mdmini::kernels
