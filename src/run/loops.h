// The three kinds of run.
#pragma once

#include "comm/ranks.h"
#include "engine/backend.h"
#include "io/trajectory_reader.h"
#include "model/model.h"
#include "run/list_review.h"
#include "run/outputs.h"
#include "run/stop_monitor.h"

namespace mdmini {

/// What every kind works with.
struct Run {
    const Options& options;
    const Model& model;
    const TermRegistry& terms;
    ListReview& lists;
    Backend& backend;
    Outputs& outputs;
    Ranks& ranks;
    StopMonitor& monitor;
    bool onGpu;

    bool showsProgress() const { return options.verbose && ranks.isRoot(); }
};

// Each returns the exit status, which is 0 unless a signal stopped it.

int runDynamics(const Run& run, const std::optional<Checkpoint>& restart);
/// Steepest descent.
int runMinimisation(const Run& run);
/// Starts with `frame`, and takes the others from `reader`.
int runRerun(const Run& run, Frame frame, TrajectoryReader& reader);

/// Throws unless the frame has the system's atoms, at finite positions, and a box that its cut-off fits.
void requireFrameFits(const Frame& frame, const RunInput& input, const Path& source);

} // namespace mdmini
