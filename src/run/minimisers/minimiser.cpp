#include "run/minimisers/minimiser.h"

#include <utility>

#include "base/error.h"
#include "run/schedule.h"

namespace mdmini {
namespace {

bool isFinite(const Evaluation& state) { return std::isfinite(state.report.largestForce + state.potential()); }

} // namespace

Minimiser::Minimiser(const Run& run, std::string_view name)
    : run_(run), parameters_(run.model.input.parameters), name_(name), clock_(run), namer_(run.model, run.terms, false),
      notices_(run.model, run.outputs.log()), best_(evaluateStart()) {
    failures_ = best_.report.mishaps.constraintFailures;
    notices_.tell(step_, best_.report.mishaps);
    run_.backend.keepAsBest();
    writeEnergies();
}

Evaluation Minimiser::evaluateStart() {
    run_.outputs.log().writeAndShow(fmt::format("{}:\n   Tolerance (Fmax)   = {:12.5e}\n   Number of steps    = {:12}",
                                                name_, parameters_.emtol, parameters_.nsteps));
    Evaluation start = evaluate();
    if (!isFinite(start))
        throw Error("The force on {} is not finite, so atoms lie on top of each other. Move them apart in the "
                    "structure and rerun gmx grompp.",
                    run_.model.input.topology.describeAtom(start.report.largestForceAtom));
    return start;
}

Evaluation Minimiser::evaluate() {
    ++evaluations_;
    return {run_, namer_, Motion::ProjectForces, false};
}

std::optional<int> Minimiser::advance() {
    isStuck_ = isStuck_ || best_.report.largestForce == 0;
    const bool goesOn = !hasConverged() && !isStuck_ && !isOutOfSteps();
    const StopRequests requests = goesOn ? run_.monitor.poll() : StopRequests{};
    if (goesOn && !requests.stop()) {
        iterate();
        return {};
    }
    if (requests.stop()) run_.outputs.log().writeAndShow(requests.reasonToStop() + ": stopping.");
    finish(!requests.stop());
    clock_.countSteps(evaluations_);
    clock_.report(std::nullopt);
    return requests.exitStatus();
}

std::optional<Evaluation> Minimiser::tryMove(double scale, const std::vector<Vec3>& direction) {
    run_.backend.descend(static_cast<float>(scale), direction);
    Evaluation trial = evaluate();
    const Mishaps mishaps = trial.report.mishaps;
    notices_.tell(step_, mishaps);
    const bool isConstrained = std::exchange(failures_, mishaps.constraintFailures) == mishaps.constraintFailures;
    if (!isConstrained || !isFinite(trial)) return {};
    return trial;
}

void Minimiser::accept(Evaluation trial) {
    best_ = std::move(trial);
    run_.backend.keepAsBest();
}

void Minimiser::writeEnergies() const {
    run_.outputs.writeEnergies(step_, static_cast<double>(step_), best_.terms);
    run_.outputs.log().writeEnergies(step_, static_cast<double>(step_), best_.terms);
}

Frame Minimiser::bestFrame(std::int64_t step) const {
    Frame frame = run_.backend.bestFrame();
    frame.lambda = parameters_.startLambdas()[Lambda::Fep];
    frame.step = step;
    frame.time = static_cast<double>(step);
    return frame;
}

void Minimiser::writeDueFrame(std::int64_t count) const {
    const bool positions = isDue(count, parameters_.nstxout), forces = isDue(count, parameters_.nstfout);
    if (!positions && !forces) return;
    Frame frame = bestFrame(step_);
    if (!positions) frame.x.clear();
    if (!forces) frame.f.clear();
    run_.outputs.writeFullFrame(frame);
}

void Minimiser::show(const Evaluation& state, std::string_view detail, char end) const {
    if (!run_.showsProgress()) return;
    tellUser(fmt::format("Step={:5},{} Epot= {:12.5e} Fmax= {:11.5e}, atom= {}{}", step_, detail, state.potential(),
                         state.report.largestForce, state.report.largestForceAtom + 1, end));
}

void Minimiser::finish(bool isComplete) {
    const std::int64_t steps = stepsToReport();
    const Report& report = best_.report;
    Frame frame = bestFrame(steps);
    notices_.checkConstraints(step_, report);
    if (isComplete) run_.outputs.writeStructure(frame);
    if (parameters_.nstfout == 0) frame.f.clear();
    run_.outputs.writeFullFrame(frame);
    run_.outputs.flush();

    std::string outcome = fmt::format("did not converge to Fmax < {:g} in {} steps.", parameters_.emtol, steps);
    if (hasConverged()) outcome = fmt::format("converged to Fmax < {:g} in {} steps", parameters_.emtol, steps);
    else if (isStuck_)
        outcome =
            fmt::format("converged to machine precision in {} steps,\nbut did not reach the requested Fmax < {:g}.",
                        steps, parameters_.emtol);
    run_.outputs.log().writeAndShow(
        fmt::format("\n{} {}\nPotential Energy  = {:14.7e}\nMaximum force     = {:14.7e} on atom {}\n"
                    "Norm of force     = {:14.7e}\n",
                    name_, outcome, best_.potential(), report.largestForce, report.largestForceAtom + 1,
                    std::sqrt(report.sums[sum::forceSquared] / run_.model.atoms.size())));
    run_.outputs.log().write(fmt::format("Performed {} energy evaluations in total.\n", evaluations_));
}

std::unique_ptr<Loop> startMinimisation(const Run& run) {
    run.backend.prepareStart();
    return run.model.input.parameters.integrator == mdp::Integrator::Steep ? startSteepestDescent(run)
                                                                           : startLineSearches(run);
}

} // namespace mdmini
