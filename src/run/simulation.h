// One simulation, from its run input to its last file. Several may live in one process, on one thread or on several.
#pragma once

#include "run/introduction.h"
#include "run/job.h"

namespace mdmini {

/// Its methods are collective, and come in the order given here. No file is written until the input and the device have
/// been accepted.
class Simulation {
public:
    /// Checks the job against its checkpoint and its output files. The ranks must outlive the simulation.
    Simulation(Job job, Ranks& ranks, StopSources stops = {},
               const std::vector<MakeForceTerm>& makers = builtInForceTerms(), Membership membership = {});
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;

    /// Returns what the user should know of how the flags and the files were taken.
    const std::vector<std::string>& notes() const { return job_.notes; }

    /// Puts the system on this rank's GPU, or without one on `threads` threads of the CPU.
    void load(std::optional<int> gpu, int threads);
    /// Opens the output files, and starts the log.
    void start(const ProcessReport& process = {});
    /// Does a little of the run; see Loop. It returns the exit status once the run has ended.
    std::optional<int> advance();

private:
    void openTrajectory();
    /// Replaces the input's Ewald settings by quicker ones, if those are as accurate.
    void chooseSplit(int threads);
    /// Copies the message of any failure in `work` to the log.
    template <class Work> auto logged(Work work);

    Job job_; // Its input has moved into the model.
    Ranks& ranks_;
    Membership membership_;
    StopMonitor monitor_;
    std::unique_ptr<ReplicaExchange> exchange_;
    std::optional<Checkpoint> restart_;
    Model model_;
    Layout layout_{model_.input, model_.nonbonded.ewald, ranks_.size(), job_.options.domains};
    Decomposition decomposition_{ranks_, layout_, job_.options.domains};
    ForceTerms forces_;
    std::optional<TrajectoryReader> trajectory_;
    std::optional<Frame> firstFrame_;
    OutputPlan files_;

    bool onGpu_ = false;
    std::string ewaldErrors_; // for the log
    std::optional<ListReview> lists_;
    std::unique_ptr<Backend> backend_;
    std::optional<Outputs> outputs_;
    std::optional<Run> run_;
    std::unique_ptr<Loop> loop_;
};

} // namespace mdmini
