// The run loops' view of a CPU or a GPU.
#pragma once

#include <memory>

#include "atoms/status.h"
#include "base/error.h"
#include "device/device.h"
#include "forces/force_term.h"
#include "input/state.h"
#include "integrate/report.h"
#include "model/list_plan.h"

namespace mdmini {

/// Receives results in the order of their steps; within a step, the frame comes first.
class Observer {
public:
    virtual ~Observer() = default;
    virtual void onFrame(Frame frame) = 0;
    virtual void onReport(std::int64_t step, const Report& report) = 0;
};

/// This is thrown on every rank in place of the results of the incident's step.
struct Unstable : Error {
    Unstable(const Incident& what, std::string_view symptom)
        : Error("{} step {} the system has blown up: {}.",
                what.trouble == static_cast<int>(Trouble::BeyondTable) ? "At or soon after" : "By", what.step(),
                symptom),
          incident(what) {}

    Incident incident;
};

/// How much of the system a rank works on.
struct Load {
    int homeAtoms, haloAtoms;
    std::int64_t pairs;
    int listOverflows; // since the start
};

/// Runs the steps of one simulation. With several ranks, every method but `makeCurrent`, `timings`, `load` and
/// `describe` is collective, and only the root's frames have atoms.
class Backend {
public:
    virtual ~Backend() = default;

    /// This comes first if the calling thread may have served another back end since it last served this one.
    virtual void makeCurrent() = 0;

    /// Queues the steps. Their results arrive during the next call to `run` or `drain`.
    virtual void run(const Batch& batch, Observer& observer) = 0;
    /// Waits for all queued steps and delivers their results.
    virtual void drain(Observer& observer) = 0;

    /// Constrains the start state unless it is a continuation, and places virtual sites. A rerun does not call it.
    virtual void prepareStart() = 0;
    /// Takes the place of `prepareStart`. The next step must search.
    virtual void resume(const State& state) = 0;
    /// After `drain`, returns the state before the next step. After `Unstable`, returns that of the last search.
    virtual State state() = 0;
    /// Returns the box of `state`, at far less cost.
    virtual DMat3 box() = 0;
    /// This comes after `drain`. The next step must search.
    virtual void replan(const ListPlan& plan) = 0;
    /// Replaces box and positions. The next step must search.
    virtual void setPositions(const Frame& frame) = 0;
    /// This is for a rerun. It comes before `setPositions`, and changes neither masses nor constraints.
    virtual void setProgress(std::int64_t step, const Lambdas& lambdas) = 0;

    /// Remembers positions and forces after a step with Motion::ProjectForces.
    virtual void keepAsBest() = 0;
    /// Moves to the remembered positions plus `scale` times a direction, which has a vector for every atom of the
    /// system.
    /// If it is empty, their forces serve. The next step must search.
    virtual void descend(float scale, const std::vector<Vec3>& direction) = 0;
    virtual Frame bestFrame() = 0;

    virtual Timings& timings() = 0;
    virtual Load load() = 0;
    /// Returns lines for the log: what runs where, and what was tuned.
    virtual std::vector<std::string> describe() const = 0;
};

struct Decomposition;

/// What a back end is to run. All that it refers to must outlive the back end.
struct BackendJob {
    const Model& model;
    const ForceTerms& forces;
    ListPlan lists;
    const Decomposition* decomposition = nullptr; // A single rank has none.
};

/// These were measured on a solvated protein with AVX2, as the mean of a Zen 3 and an Ice Lake.
constexpr ListCosts cpuListCosts{3.4, 0.4, 0, 0};
/// These were measured on an H100. The last is fitted so that a small system gets the inner lifetime that was quickest.
constexpr ListCosts gpuListCosts{2.2, 0.33, 1e7, 4e5};
/// With domains, a search also has a chain of short kernels and exchanges for migration and the halo, of 0.6 ms.
constexpr ListCosts gpuDomainListCosts{gpuListCosts.search, gpuListCosts.prune, 6e7, gpuListCosts.pruneOverhead};

std::unique_ptr<Backend> makeCpuBackend(const BackendJob& job, const DeviceOptions& options);
/// A build without CUDA has this too, and it throws.
std::unique_ptr<Backend> makeGpuBackend(const BackendJob& job, const DeviceOptions& options);

inline std::unique_ptr<Backend> makeBackend(const BackendJob& job, const DeviceOptions& options) {
    return options.gpu ? makeGpuBackend(job, options) : makeCpuBackend(job, options);
}

} // namespace mdmini
