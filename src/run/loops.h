// This file declares the three kinds of run: dynamics, minimisation and rerun.
#pragma once

#include "comm/ranks.h"
#include "engine/backend.h"
#include "io/trajectory_reader.h"
#include "model/model.h"
#include "run/list_review.h"
#include "run/outputs.h"
#include "run/replicas/replica_exchange.h"
#include "run/stop_monitor.h"

namespace mdmini {

/// A Run is what every kind works with. All that it refers to must outlive the loop.
struct Run {
    const Options& options;
    const Model& model;
    const TermRegistry& terms;
    ListReview& lists;
    Backend& backend;
    Outputs& outputs;
    Ranks& ranks;
    StopMonitor& monitor;
    const Membership& membership;
    ReplicaExchange* exchange; // null without -replex
    bool onGpu;

    bool showsProgress() const { return options.verbose && ranks.isRoot() && !membership.showProgress; }
};

/// A loop takes a run forward a little at a time, so that one thread can serve several.
class Loop {
public:
    virtual ~Loop() = default;
    /// Does a batch of steps, a trial or a frame. Once the run has ended and its output is complete, it returns the
    /// exit status, which is 0 unless a signal stopped it.
    virtual std::optional<int> advance() = 0;
};

std::unique_ptr<Loop> startDynamics(const Run& run, const std::optional<Checkpoint>& restart);
std::unique_ptr<Loop> startMinimisation(const Run& run);
/// Starts with `frame`, and takes the others from `reader`.
std::unique_ptr<Loop> startRerun(const Run& run, Frame frame, TrajectoryReader& reader);

/// Throws unless the frame has the system's atoms, at finite positions, and a box that its cut-off fits.
void requireFrameFits(const Frame& frame, const RunInput& input, const Path& source);

} // namespace mdmini
