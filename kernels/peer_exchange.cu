// This file has the kernels by which the GPUs of a node write into each other's memory, and wait for each other.
#include "kernels/peer_exchange.h"

#include "kernels/launch.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 128, wordsAtOnce = 8, bytesPerBlock = threads * wordsAtOnce * sizeof(uint4);

__device__ std::byte* messageIn(const PeerLinks& links, int receiver, int sender, unsigned turn) {
    return reinterpret_cast<std::byte*>(links.inboxes[receiver] + 1) + (turn % 2 * links.count + sender) * links.room;
}

/// The blocks along x share the copy. Loads pass by the first cache, which knows nothing of other GPUs' writes.
/// A thread waits for several words at once, so that few threads take room from the pairs.
__device__ void copyMessage(std::byte* to, const std::byte* from, std::size_t size) {
    const auto copyAs = [&]<class Word>(Word) {
        constexpr std::size_t perBlock = threads * wordsAtOnce;
        const std::size_t count = size / sizeof(Word);
        for (std::size_t first = blockIdx.x * perBlock + threadIdx.x; first < count; first += gridDim.x * perBlock) {
            std::array<Word, wordsAtOnce> words{};
            MD_UNROLL
            for (int k = 0; k < wordsAtOnce; ++k)
                if (const std::size_t at = first + k * threads; at < count)
                    words[k] = __ldcg(reinterpret_cast<const Word*>(from) + at);
            MD_UNROLL
            for (int k = 0; k < wordsAtOnce; ++k)
                if (const std::size_t at = first + k * threads; at < count) reinterpret_cast<Word*>(to)[at] = words[k];
        }
    };
    if ((reinterpret_cast<std::size_t>(to) | reinterpret_cast<std::size_t>(from) | size) % sizeof(uint4) == 0)
        copyAs(uint4{});
    else copyAs(0U);
}

__device__ long long nanoseconds() {
    long long time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

/// Once a peer has been late, no later exchange waits, so that the host soon learns of it.
__device__ void awaitPeer(PeerLinks& links, int peer, unsigned turns) {
    const volatile unsigned& done = links.inboxes[links.self]->turnsDone[peer];
    const long long deadline = links.hasGivenUp ? 0 : nanoseconds() + links.patience;
    while (static_cast<int>(done - turns) < 0)
        if (nanoseconds() > deadline) {
            if (!links.hasGivenUp) *links.latePeer = peer;
            links.hasGivenUp = true;
            break;
        }
    __threadfence_system();
}

/// Threads: a row of blocks for each peer. The last block to finish tells all peers, and waits, with a thread for each.
__global__ __launch_bounds__(threads) void sendMessages(PeerLinks* own, const __grid_constant__ PeerMessages messages,
                                                        std::byte* toSelf, bool waits) {
    PeerLinks& links = *own;
    const unsigned turn = links.turn;
    const int receiver = blockIdx.y;
    copyMessage(receiver == links.self ? toSelf : messageIn(links, receiver, links.self, turn), messages.data[receiver],
                messages.size[receiver]);
    __syncthreads();
    if (threadIdx.x >= warpSize) return;
    const unsigned last = gridDim.x * gridDim.y - 1;
    if (threadIdx.x == 0) __threadfence_system();
    if (!__any_sync(~0U, threadIdx.x == 0 && atomicInc(&links.blocksDone, last) == last)) return;

    __threadfence_system();
    const long long start = nanoseconds();
    if (const int peer = threadIdx.x; peer < links.count)
        const_cast<volatile unsigned&>(links.inboxes[peer]->turnsDone[links.self]) = turn + 1;
    __syncwarp();
    if (const int peer = threadIdx.x; waits && peer < links.count) awaitPeer(links, peer, turn + 1);
    __syncwarp();
    if (threadIdx.x > 0) return;
    links.waited += nanoseconds() - start;
    links.turn = turn + 1;
}

/// Threads: a row of blocks for each peer.
__global__ __launch_bounds__(threads) void takeMessages(const PeerLinks* links,
                                                        const __grid_constant__ PeerMessages messages) {
    admitNext();
    if (static_cast<int>(blockIdx.y) == links->self) return;
    copyMessage(messages.data[blockIdx.y], messageIn(*links, links->self, blockIdx.y, links->turn - 1),
                messages.size[blockIdx.y]);
}

Grid gridOf(const PeerMessages& messages) {
    constexpr std::size_t mostBlocks = 128;
    const std::size_t longest = *std::max_element(messages.size.begin(), messages.size.end());
    return {dim3(std::min(longest / bytesPerBlock + 1, mostBlocks), messages.count), threads};
}

} // namespace

// Neither kernel starts early, and `takeMessages` keeps the next from doing so before the messages have come. Blocks
// that were placed behind a waiting kernel could fill a GPU that the awaited rank needs.
void sendToPeers(Queue queue, PeerLinks* links, const PeerMessages& messages, std::byte* toSelf, bool waits) {
    launch<sendMessages>(queue, gridOf(messages), links, messages, toSelf, waits);
}

void takeFromPeers(Queue queue, const PeerLinks* links, const PeerMessages& messages) {
    launch<takeMessages>(queue, gridOf(messages), links, messages);
}

} // namespace mdmini::kernels
