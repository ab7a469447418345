// Replica exchange in temperature. As in mdrun, configurations move and parameters stay, so each directory's files
// belong to one temperature.
#pragma once

#include "io/log.h"
#include "run/job.h"
#include "run/membership.h"
#include "run/replicas/exchange_history.h"

namespace mdmini {

/// Every rank of every member has a ReplicaExchange, and all come to the same decisions.
class ReplicaExchange {
public:
    /// Checks the members against each other, and makes their checkpoints match. It is collective over all members.
    ReplicaExchange(Job& job, const Ranks& own, const Membership& membership);

    /// Takes up the history, and is collective too.
    void resume(const std::optional<Checkpoint>& restart);
    void store(Checkpoint& checkpoint) const;

    int interval() const { return options_.interval; }
    /// Tries swaps after the step that has led to `state`, whose potential energy is given. Returns the state to go on
    /// from, if that is another member's. It is collective over all members; only their roots' states need atoms.
    std::optional<State> attempt(State state, double potential, double time, Log& log);

    // These two return text for the log.
    std::string describe() const;
    std::string describeStatistics() const { return history_.describeStatistics(triesNeighbours()); }

private:
    bool triesNeighbours() const { return options_.trials <= 1; }
    /// Sends this member's state to the one that gets it, and replaces it by its source's.
    void move(State& state, const std::vector<int>& sources);

    ExchangeOptions options_;
    Ranks& all_;
    int member_, count_, atomCount_;
    bool hasBarostat_;
    std::vector<Replica> replicas_;
    ExchangeHistory history_{count_, 0};
};

} // namespace mdmini
