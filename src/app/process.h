// All that there is only one of in a process: its streams, signals, MPI session, memory settings and CPU binding.
#pragma once

#include "app/members.h"
#include "app/placement.h"
#include "comm/mpi_session.h"
#include "forces/force_term.h"
#include "run/stop_monitor.h"

namespace mdmini {

class Process {
public:
    /// Its simulations get the forces of these makers. A program with a force of its own adds one.
    explicit Process(std::vector<MakeForceTerm> forces = builtInForceTerms());

    /// Does what the command line asks, and returns the exit status. A failure becomes a message.
    int run(std::span<const std::string> arguments);

private:
    /// Calls `work` on `count` ranks that are threads, or on this process's own rank if that is 1. Returns the highest
    /// exit status.
    int onRanks(int count, const std::function<int(Ranks&)>& work);

    int simulate(const Options& options);
    int simulateMembers(const Options& options);
    /// Runs one rank of a member. `world` has the ranks of all members.
    int runMember(const Options& options, Ranks& world, MemberDisplay& display, Turns& turns);
    /// Prints what -hwinfo asks for. The ranks are started and placed as for a run.
    int reportHardware(Options options);

    std::vector<MakeForceTerm> forces_;
    StopSources stops_;
    MpiSession mpi_;
    std::optional<Ranks> world_;
};

} // namespace mdmini
