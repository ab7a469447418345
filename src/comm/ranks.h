// This file has the processes of a run, and the messages between them. Only with_mpi.cpp knows MPI.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace mdmini {

/// A Route says which bytes of a buffer go to each rank, and where those from each arrive.
struct Route {
    Route() = default;
    /// Makes a route from the numbers of items that go to and come from each rank.
    Route(const std::vector<int>& sent, const std::vector<int>& received, std::size_t itemBytes);

    std::size_t sendSize(int rank) const { return sendStart[rank + 1] - sendStart[rank]; }
    std::size_t receiveSize(int rank) const { return receiveStart[rank + 1] - receiveStart[rank]; }
    Route reversed() const;

    std::vector<std::size_t> sendStart, receiveStart; // one more than there are ranks
};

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

/// A Communicator names one of MPI's by its Fortran handle, which needs no MPI header.
struct Communicator {
    int handle;
};

/// An MpiSession joins the other processes if a launcher such as mpirun or srun started this one. A process has one.
class MpiSession {
public:
    MpiSession();
    ~MpiSession();
    MpiSession(const MpiSession&) = delete;
    MpiSession& operator=(const MpiSession&) = delete;

    /// Returns nothing if this process is alone, and has therefore not started MPI.
    std::optional<Communicator> world() const { return world_; }

private:
    std::optional<Communicator> world_;
};

/// These are the ranks of one simulation. Methods that move data are collective, and work on a single rank too.
class Ranks {
public:
    /// This is collective. Messages go through a copy of the communicator, so they meet nobody else's. Without one,
    /// there is a single rank.
    explicit Ranks(std::optional<Communicator> members = {});
    ~Ranks();
    Ranks(const Ranks&) = delete;
    Ranks& operator=(const Ranks&) = delete;

    int index() const { return index_; }
    int size() const { return size_; }
    /// Returns whether this is the rank that writes files and messages.
    bool isRoot() const { return index_ == 0; }
    /// Returns the ranks that share this one's memory, itself included, in ascending order.
    const std::vector<int>& onNode() const { return onNode_; }
    int indexOnNode() const;

    /// Returns how many ranks a launcher has started at least, or 0 if it does not say, or nothing without a launcher.
    static std::optional<long> launchedCount();
    static bool isCudaAware();
    /// Returns the MPI library's name and version, or nothing in a build without MPI.
    static std::optional<std::string> libraryVersion();

    /// Sends and receives along the route. It skips the ranks marked in `skipped`, if that is given.
    void exchange(const void* sent, void* received, const Route& route, const std::vector<bool>& skipped = {});
    void sum(std::span<double> values);
    void barrier();

    /// Returns every rank's value, on every rank.
    template <class T> std::vector<T> gather(const T& value) {
        std::vector<T> all(size_);
        swapBytes(std::vector<T>(size_, value).data(), all.data(), sizeof(T), false);
        return all;
    }
    bool all(bool flag);

    /// Sends each rank its list, and returns the lists from each.
    template <class T> PerRank<T> swapLists(const PerRank<T>& sent) {
        const std::vector<int> sentSizes = sizesOf(sent);
        std::vector<int> sizes(size_);
        swapBytes(sentSizes.data(), sizes.data(), sizeof(int), false);
        const Route route(sentSizes, sizes, sizeof(T));
        std::vector<T> all(route.receiveStart.back() / sizeof(T));
        exchange(joined(sent).data(), all.data(), route);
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
        return swapOnNode(std::vector<T>(onNode_.size(), value));
    }

    /// Prints the message once, however many ranks fail, and sees to it that all of them end. It is not collective.
    void fail(const std::string& message);

    struct Traffic {
        std::int64_t bytes = 0; // sent to other ranks
        double waitingSeconds = 0;
    } traffic;

private:
    struct Communicators;

    static void printError(std::string_view where, std::string_view message);
    void swapBytes(const void* sent, void* received, std::size_t bytesEach, bool withinNode);

    std::unique_ptr<Communicators> mpi_; // null on a single rank
    int index_ = 0, size_ = 1;
    std::vector<int> onNode_{0};
};

} // namespace mdmini
