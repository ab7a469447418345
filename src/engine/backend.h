// The run loops' view of a CPU or a GPU.
#pragma once

#include <span>

#include "atoms/status.h"
#include "base/error.h"
#include "device/timings.h"
#include "device/work.h"
#include "input/state.h"
#include "integrate/report.h"
#include "model/list_plan.h"

namespace mdmini {

/// Receives results in the order of their steps; within a step, the frame comes first.
class Observer {
public:
    virtual ~Observer() = default;
    virtual void onFrame(Frame frame) = 0;
    virtual void onReport(std::int64_t step, const Report& report, std::span<const BathReport> baths) = 0;
};

/// Thrown on every rank in place of the results of the incident's step.
struct Unstable : Error {
    Unstable(const Incident& what, std::string_view symptom)
        : Error("By step {} the system has blown up: {}.", what.step(), symptom), incident(what) {}

    Incident incident;
};

/// How much of the system a rank works on.
struct Load {
    int homeAtoms, haloAtoms;
    std::int64_t pairs;
};

/// With several ranks, every method but `timings`, `load` and `describe` is collective, and only the root's frames have
/// atoms.
class Backend {
public:
    virtual ~Backend() = default;

    /// Queues the steps. Their results arrive during the next call to `run` or `drain`.
    virtual void run(const Batch& batch, Observer& observer) = 0;
    /// Waits for all queued steps and delivers their results.
    virtual void drain(Observer& observer) = 0;

    /// Constrains the start state unless it is a continuation, and places virtual sites. A rerun does not call it.
    virtual void prepareStart() = 0;
    /// In place of `prepareStart`. The next step must search.
    virtual void resume(const State& state) = 0;
    /// After `drain`, that before the next step. After `Unstable`, that of the last search before the incident.
    virtual State state() = 0;
    /// After `drain`. The next step must search.
    virtual void replan(const ListPlan& plan) = 0;
    /// Replaces box and positions. The next step must search.
    virtual void setPositions(const Frame& frame) = 0;

    /// Remembers positions and forces after a step with Motion::ProjectForces.
    virtual void keepAsBest() = 0;
    /// Moves to the remembered positions plus `scale` times their forces. The next step must search.
    virtual void descend(float scale) = 0;
    virtual Frame bestFrame() = 0;

    virtual Timings& timings() = 0;
    virtual Load load() = 0;
    /// Lines for the log: what runs where, and what was tuned.
    virtual std::vector<std::string> describe() const = 0;
};

} // namespace mdmini
