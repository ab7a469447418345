// This file has the ranks of a run, which are threads or processes, and the messages between them.
#pragma once

#include <cstdint>
#include <numeric>

#include "comm/channel.h"

namespace mdmini {

/// This holds a list for each rank.
template <class T> using PerRank = std::vector<std::vector<T>>;

template <class T> std::vector<T> joined(const PerRank<T>& lists) {
    std::vector<T> all;
    for (const std::vector<T>& list : lists) all.insert(all.end(), list.begin(), list.end());
    return all;
}

template <class T> std::vector<int> sizesOf(const PerRank<T>& lists) {
    std::vector<int> sizes;
    for (const std::vector<T>& list : lists) sizes.push_back(static_cast<int>(list.size()));
    return sizes;
}

/// These are the ranks of a job or of one simulation. Methods that move data are collective, and work on a single rank
/// too. Among threads they throw once another rank has failed.
class Ranks {
public:
    /// Without a channel there is a single rank.
    explicit Ranks(std::unique_ptr<Channel> channel = std::move(connectThreads(1).front()))
        : channel_(std::move(channel)), size_(channel_->size) {}

    int index() const { return channel_->index; }
    int size() const { return size_; }
    /// Returns whether this is the rank that writes files and messages.
    bool isRoot() const { return index() == 0; }
    /// Returns the ranks that share this one's memory, itself included, in ascending order.
    const std::vector<int>& onNode() const { return channel_->onNode; }
    int indexOnNode() const;
    /// Returns the number of threads of this process that are ranks, of this group or of another.
    int ranksInProcess() const { return channel_->ranksInProcess; }
    bool areThreads() const { return ranksInProcess() > 1; }

    /// Divides the ranks in order into groups, and returns this one's.
    Ranks split(int groupSize, Fate fate) { return Ranks(channel_->split(groupSize, fate)); }

    /// Sends and receives along the route. It skips the ranks marked in `skipped`, if that is given.
    void exchange(const void* sent, void* received, const Route& route, const std::vector<bool>& skipped = {});
    /// Sends the bytes to one rank, and replaces them by as many from another. Only those that pass take part, and a
    /// collective call must come between two passes.
    void pass(std::vector<std::byte>& bytes, int to, int from) { channel_->pass(bytes, to, from); }
    void sum(std::span<double> values);
    void barrier() { gather(0); }

    /// Sends one item to each rank, and returns one from each.
    template <class T> std::vector<T> swapItems(const std::vector<T>& sent) {
        std::vector<T> received(size_);
        swapBytes(sent.data(), received.data(), sizeof(T), false);
        return received;
    }
    /// Returns every rank's value, on every rank.
    template <class T> std::vector<T> gather(const T& value) { return swapItems(std::vector<T>(size_, value)); }
    bool all(bool flag);

    /// Sends each rank its list, and returns the lists from each.
    template <class T> PerRank<T> swapLists(const PerRank<T>& sent) {
        const std::vector<int> sentSizes = sizesOf(sent);
        const std::vector<int> sizes = swapItems(sentSizes);
        std::vector<T> all(std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}));
        exchange(joined(sent).data(), all.data(), Route::packed(sentSizes, sizes, sizeof(T)));
        PerRank<T> received;
        auto next = all.begin();
        for (const int size : sizes) {
            received.emplace_back(next, next + size);
            next += size;
        }
        return received;
    }
    template <class T> PerRank<T> gatherLists(const std::vector<T>& own) { return swapLists(PerRank<T>(size_, own)); }
    /// Returns all ranks' items on the root, and an empty list on the others.
    template <class T> std::vector<T> collectOnRoot(std::vector<T> own) {
        PerRank<T> sent(size_);
        sent[0] = std::move(own);
        return joined(swapLists(sent));
    }

    /// Sends one item to each of `onNode()`, and returns one from each.
    template <class T> std::vector<T> swapOnNode(const std::vector<T>& sent) {
        std::vector<T> received(sent.size());
        swapBytes(sent.data(), received.data(), sizeof(T), true);
        return received;
    }
    template <class T> std::vector<T> gatherOnNode(const T& value) {
        return swapOnNode(std::vector<T>(onNode().size(), value));
    }

    /// Prints the message once, however many ranks fail, and sees to it that all of them end. It is not collective.
    void fail(const std::string& message) { channel_->fail(message); }

    struct Traffic {
        std::int64_t bytes = 0; // sent to other ranks
        double waitingSeconds = 0;
    } traffic;

private:
    void swapBytes(const void* sent, void* received, std::size_t bytesEach, bool withinNode);

    std::unique_ptr<Channel> channel_;
    int size_;
};

} // namespace mdmini
