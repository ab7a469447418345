// This file says what must carry the messages between ranks. Threads of one process do it, and so does MPI.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"

namespace mdmini {

/// A Route says which bytes of a buffer go to each rank, and where those from each arrive.
struct Route {
    struct Message {
        std::size_t start, size;
    };

    /// Makes a route for messages that lie one after another, from the number of items in each.
    static Route packed(const std::vector<int>& sent, const std::vector<int>& received, std::size_t itemBytes);
    /// Makes a route on which each of `rankCount` ranks sends the same bytes to all, and receives theirs in a row.
    static Route toAll(int rankCount, std::size_t bytes);

    Route reversed() const { return {received, sent}; }

    std::vector<Message> sent, received; // one for each rank
};

/// The message of this failure belongs to all ranks, or says itself where it arose.
struct CommonError : Error {
    using Error::Error;
};

/// A Fate says whether the failure of one group of ranks ends the other groups.
enum class Fate { Own, Shared };

/// A Channel is one rank's end of the connection among a group. Ranks has the meaning of its methods.
class Channel {
public:
    virtual ~Channel() = default;

    virtual void exchange(const void* sent, void* received, const Route& route, const std::vector<bool>& skipped) = 0;
    /// Sends one block to each rank, or to each on this node, and receives one from each.
    virtual void swapBlocks(const void* sent, void* received, std::size_t bytesEach, bool withinNode) = 0;
    virtual void pass(std::vector<std::byte>& bytes, int to, int from) = 0;
    virtual void sum(std::span<double> values) = 0;
    virtual std::unique_ptr<Channel> split(int groupSize, Fate fate) = 0;
    virtual void fail(const std::string& message) = 0;

    int index = 0, size = 1;
    std::vector<int> onNode{0};
    int ranksInProcess = 1; // of any group

protected:
    static void printError(std::string_view where, std::string_view message);
};

/// Returns the ends of a connection among threads of this process.
std::vector<std::unique_ptr<Channel>> connectThreads(int count);

} // namespace mdmini
