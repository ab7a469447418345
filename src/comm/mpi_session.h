// This file lets a process join those that a launcher such as mpirun or srun has started with it.
#pragma once

#include <optional>

#include "comm/channel.h"

namespace mdmini {

/// A process has one MpiSession, which must outlive its channels.
class MpiSession {
public:
    MpiSession() = default;
    ~MpiSession(); // NOLINT(performance-trivially-destructible): it is trivial only without MPI
    MpiSession(const MpiSession&) = delete;
    MpiSession& operator=(const MpiSession&) = delete;

    /// Returns the channel to all processes. One that is alone does not start MPI.
    std::unique_ptr<Channel> join();

    /// Returns how many ranks a launcher has started at least, or 0 if it does not say, or nothing without a launcher.
    static std::optional<long> launchedCount();
    static bool isCudaAware();
    /// Returns the MPI library's name and version, or nothing in a build without MPI.
    static std::optional<std::string> libraryVersion();
};

} // namespace mdmini
