// The three kinds of run.
#pragma once

#include "domain/ranks.h"
#include "io/trajectory_reader.h"
#include "run/outputs.h"
#include "step/backend.h"
#include "system/list_plan.h"
#include "system/model.h"

namespace mdmini {

/// What every kind works with.
struct Run {
    const Options& options;
    const Model& model;
    const ListPlan& plan;
    Backend& backend;
    Outputs& outputs;
    Ranks& ranks;
    bool onGpu;

    bool showsProgress() const { return options.verbose && ranks.isRoot(); }
};

void runDynamics(const Run& run);
/// Steepest descent.
void runMinimisation(const Run& run);
/// Starts with `frame`, and takes the others from `reader`.
void runRerun(const Run& run, Frame frame, TrajectoryReader& reader);

/// Throws unless the frame has the system's atoms and a box that its cut-off fits.
void requireFrameFits(const Frame& frame, const RunInput& input, const Path& source);

} // namespace mdmini
