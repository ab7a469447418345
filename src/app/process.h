// All that there is only one of in a process: its streams, signals, MPI session, memory settings and CPU binding.
#pragma once

#include "app/placement.h"
#include "forces/force_term.h"

namespace mdmini {

class Process {
public:
    /// Its simulations get the forces of these makers. A program with a force of its own adds one.
    explicit Process(std::vector<MakeForceTerm> forces = builtInForceTerms());

    /// Does what the command line asks, and returns the exit status. A failure becomes a message.
    int run(std::span<const std::string> arguments);

private:
    int simulate(const Options& options);
    /// Returns what -hwinfo prints. The ranks are started and placed as for a run.
    std::string reportHardware(const Options& options);

    std::vector<MakeForceTerm> forces_;
    std::optional<MpiSession> mpi_;
    std::optional<Ranks> world_;
};

} // namespace mdmini
