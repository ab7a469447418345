// This file minimises the energy by steepest descent. A trial moves the atom with the largest force by the step size,
// and the others in proportion. The step grows while the energy falls, and is halved when it does not.
#include <utility>

#include "base/error.h"
#include "run/evaluation.h"
#include "run/loops.h"
#include "run/notices.h"
#include "run/run_clock.h"
#include "run/schedule.h"

namespace mdmini {
namespace {

constexpr double growth = 1.2, shrinkage = 0.5;
constexpr double smallestStep = 1e-6; // nm; single precision resolves nothing finer

class Descent final : public Loop {
public:
    explicit Descent(const Run& run)
        : run_(run), clock_(run), parameters_(run.model.input.parameters), namer_(run.model, run.terms, false),
          notices_(run.model, run.outputs.log()), best_(evaluate()), stepSize_(parameters_.emstep) {
        if (!std::isfinite(best_.report.largestForce) || !std::isfinite(best_.potential()))
            throw Error("The force on {} is not finite, so atoms lie on top of each other. Move them apart in the "
                        "structure and rerun gmx grompp.",
                        run.model.input.topology.describeAtom(best_.report.largestForceAtom));
        failures_ = best_.report.mishaps.constraintFailures;
        notices_.tell(step_, best_.report.mishaps);
        show(best_, true);
        record();
    }

    std::optional<int> advance() override {
        const StopRequests requests = goesOn() ? run_.monitor.poll() : StopRequests{};
        if (goesOn() && !requests.stop()) {
            tryStep();
            return {};
        }
        if (requests.stop()) run_.outputs.log().writeAndShow(requests.reasonToStop() + ": stopping.");
        finish(!requests.stop());
        clock_.countSteps(evaluations());
        clock_.report(std::nullopt);
        return requests.exitStatus();
    }

private:
    bool hasConverged() const { return best_.report.largestForce < parameters_.emtol; }
    bool isStuck() const { return stepSize_ < smallestStep || best_.report.largestForce == 0; }
    bool goesOn() const { return !hasConverged() && !isStuck() && step_ != parameters_.nsteps; }
    std::int64_t evaluations() const { return step_ + 1; }

    void tryStep() {
        ++step_;
        run_.backend.descend(static_cast<float>(stepSize_ / best_.report.largestForce));
        Evaluation trial = evaluate();
        const Mishaps mishaps = trial.report.mishaps;
        notices_.tell(step_, mishaps);
        const bool constrained = std::exchange(failures_, mishaps.constraintFailures) == mishaps.constraintFailures;
        const bool better =
            constrained && trial.potential() < best_.potential() && std::isfinite(trial.report.largestForce);
        show(trial, better);
        stepSize_ *= better ? growth : shrinkage;
        if (!better) return;
        best_ = std::move(trial);
        record();
    }

    void finish(bool isComplete) {
        Frame frame = bestFrame(evaluations()); // mdrun numbers the last frame so
        notices_.checkConstraints(step_, best_.report);
        if (isComplete) run_.outputs.writeStructure(frame);
        if (parameters_.nstfout == 0) frame.f.clear();
        run_.outputs.writeFullFrame(frame);
        run_.outputs.flush();

        std::string outcome =
            fmt::format("did not converge to Fmax < {:g} in {} steps.", parameters_.emtol, evaluations());
        if (hasConverged())
            outcome = fmt::format("converged to Fmax < {:g} in {} steps", parameters_.emtol, evaluations());
        else if (isStuck())
            outcome =
                fmt::format("converged to machine precision in {} steps,\nbut did not reach the requested Fmax < {:g}.",
                            evaluations(), parameters_.emtol);
        const Report& report = best_.report;
        run_.outputs.log().writeAndShow(
            fmt::format("\nSteepest Descents {}\nPotential Energy  = {:14.7e}\nMaximum force     = {:14.7e} on atom "
                        "{}\nNorm of force     = {:14.7e}\n",
                        outcome, best_.potential(), report.largestForce, report.largestForceAtom + 1,
                        std::sqrt(report.sums[sum::forceSquared] / run_.model.atoms.size())));
    }

    Evaluation evaluate() const { return {run_, namer_, Motion::ProjectForces, false}; }

    Frame bestFrame(std::int64_t step) const {
        Frame frame = run_.backend.bestFrame();
        frame.lambda = run_.model.input.parameters.startLambdas()[Lambda::Fep];
        frame.step = step;
        frame.time = static_cast<double>(step);
        return frame;
    }

    /// Keeps and writes the state that has just become the best.
    void record() {
        run_.backend.keepAsBest();
        run_.outputs.writeEnergies(step_, static_cast<double>(step_), best_.terms);
        run_.outputs.log().writeEnergies(step_, static_cast<double>(step_), best_.terms);
        ++accepted_; // As in mdrun, the intervals of frames count the accepted steps.
        const bool positions = isDue(accepted_, parameters_.nstxout), forces = isDue(accepted_, parameters_.nstfout);
        if (!positions && !forces) return;
        Frame frame = bestFrame(step_);
        if (!positions) frame.x.clear();
        if (!forces) frame.f.clear();
        run_.outputs.writeFullFrame(frame);
    }

    void show(const Evaluation& trial, bool accepted) const {
        if (!run_.showsProgress()) return;
        tellUser(fmt::format("Step={:5}, Dmax= {:6.1e} nm, Epot= {:12.5e} Fmax= {:11.5e}, atom= {}{}", step_, stepSize_,
                             trial.potential(), trial.report.largestForce, trial.report.largestForceAtom + 1,
                             accepted ? '\n' : '\r'));
    }

    const Run& run_;
    RunClock clock_;
    const Parameters& parameters_;
    EnergyNamer namer_;
    Notices notices_;
    Evaluation best_;
    double stepSize_;
    std::int64_t step_ = 0, accepted_ = 0;
    unsigned long long failures_ = 0;
};

} // namespace

std::unique_ptr<Loop> startMinimisation(const Run& run) {
    const Parameters& p = run.model.input.parameters;
    run.outputs.log().writeAndShow(fmt::format(
        "Steepest Descents:\n   Tolerance (Fmax)   = {:12.5e}\n   Number of steps    = {:12}", p.emtol, p.nsteps));
    run.backend.prepareStart();
    return std::make_unique<Descent>(run);
}

} // namespace mdmini
