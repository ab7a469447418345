// Replica exchange in temperature and in lambda. As in mdrun, configurations move and parameters stay, so each
// directory's files belong to one temperature and one state.
#pragma once

#include "forces/term_registry.h"
#include "io/dhdl.h"
#include "io/log.h"
#include "run/job.h"
#include "run/membership.h"
#include "run/replicas/exchange_history.h"

namespace mdmini {

/// Every rank of every member has a ReplicaExchange, and all come to the same decisions.
class ReplicaExchange {
public:
    /// Checks the members against each other, and makes their checkpoints match. It is collective over all members.
    ReplicaExchange(Job& job, Ranks& own, const Membership& membership);

    /// Takes up the history, and is collective too.
    void resume(const std::optional<Checkpoint>& restart);
    void store(Checkpoint& checkpoint) const;

    int interval() const { return options_.interval; }
    /// Tries swaps after a step, and returns whether this member is to `swap`. It is collective over all members.
    bool attempt(std::int64_t step, double time, const DhdlSample& energies, const DMat3& box, Log& log);
    /// Gives this member's state away, and returns the one to go on from. Members that do not swap take no part, so
    /// they keep the GPU busy meanwhile. Only the root's state needs atoms.
    State swap(State state, const TermRegistry& terms);

    // These two return text for the log.
    std::string describe() const;
    std::string describeStatistics() const { return history_.describeStatistics(triesNeighbours()); }

private:
    bool triesNeighbours() const { return options_.trials <= 1; }

    ExchangeOptions options_;
    Ranks &own_, &all_;
    int member_, count_, atomCount_;
    bool hasBarostat_;
    std::vector<std::vector<double>> foreign_; // The replicas point into these.
    std::vector<Replica> replicas_;
    std::vector<int> sources_; // The last attempt gave each member the configuration of this one.
    ExchangeHistory history_{count_, 0};
};

} // namespace mdmini
