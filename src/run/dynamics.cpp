#include <limits>
#include <utility>

#include "run/energy_terms.h"
#include "run/loops.h"
#include "run/run_clock.h"
#include "run/schedule.h"
#include "system/error.h"

namespace mdmini {
namespace {

constexpr const char* unstableRemedy = "Minimise and equilibrate it further, or shorten dt.";

/// Checks the results of the steps, and files them.
class Recorder final : public Observer {
public:
    Recorder(const Run& run, const Schedule& schedule)
        : input_(run.model.input), schedule_(schedule), outputs_(run.outputs), namer_(run.model, false) {}

    void onFrame(Frame frame) override {
        for (const std::vector<Vec3>* values : {&frame.x, &frame.v, &frame.f}) {
            const auto lost =
                std::ranges::find_if(*values, [](Vec3 value) { return !std::isfinite(value.x + value.y + value.z); });
            if (lost == values->end()) continue;
            throw Error("By step {} the system has blown up, at {}. {}", frame.step,
                        input_.topology.describeAtom(static_cast<int>(lost - values->begin())), unstableRemedy);
        }
        frame.time = input_.parameters.timeAt(frame.step);
        if (frame.step == schedule_.lastStep()) finalFrame = frame;
        outputs_.writeDueFrames(std::move(frame));
    }

    void onReport(std::int64_t step, const Report& report, std::span<const BathReport> baths) override {
        const EnergyTerms terms = namer_.name(report, baths);
        for (const EnergyTerm& term : terms)
            if (!std::isfinite(static_cast<float>(term.value)))
                throw Error("By step {} the system has blown up: \"{}\" is {:g}. {}", step, term.name, term.value,
                            unstableRemedy);
        checkConstraints(step, report.constraintFailures);

        const double time = input_.parameters.timeAt(step);
        if (schedule_.samplesEnergy(step)) outputs_.sampleEnergies(terms);
        if (schedule_.writesEnergy(step)) outputs_.writeEnergies(step, time, terms);
        if (schedule_.logsEnergy(step)) outputs_.log().writeEnergies(step, time, terms);
    }

    std::optional<Frame> finalFrame;

private:
    /// A fresh structure may survive a few failures, so only many end the run.
    void checkConstraints(std::int64_t step, int failures) {
        constexpr int mostFailures = 1000;
        if (failures > mostFailures)
            throw Error("By step {} the system has blown up: its constraints could not be met {} times. {}", step,
                        failures, unstableRemedy);
        if (failures > std::exchange(failures_, failures))
            outputs_.log().writeAndShow(fmt::format("Warning: by step {}, constraints could not be met {} times, "
                                                    "because a bond turned too far in one step.",
                                                    step, failures));
    }

    const RunInput& input_;
    const Schedule& schedule_;
    Outputs& outputs_;
    EnergyNamer namer_;
    int failures_ = 0;
};

/// The steps before which the timers restart, in order.
std::vector<std::int64_t> resetSteps(const Options& options, const Parameters& p) {
    std::vector<std::int64_t> steps;
    if (options.resetStep) steps.push_back(p.initStep + *options.resetStep);
    if (options.resetHalfway && p.nsteps > 0) steps.push_back(p.initStep + p.nsteps / 2);
    std::ranges::sort(steps);
    return steps;
}

} // namespace

void runDynamics(const Run& run) {
    const Parameters& p = run.model.input.parameters;
    const Schedule schedule(p, run.plan, run.options.writeStructure);
    const std::optional<std::int64_t> last = schedule.lastStep();
    const std::int64_t end = last ? *last + 1 : std::numeric_limits<std::int64_t>::max();
    Recorder recorder(run, schedule);
    run.backend.prepareStart();
    const std::vector<std::int64_t> resets = resetSteps(run.options, p);
    const auto lastReset = std::ranges::lower_bound(resets, end);
    RunClock clock(run, lastReset == resets.begin());

    std::int64_t step = schedule.firstStep();
    const auto runUntil = [&](std::int64_t stop) {
        while (step < stop) {
            const Batch batch = schedule.batchFrom(step, stop);
            run.backend.run(batch, recorder);
            step += std::ssize(batch.steps);
            clock.countSteps(std::ssize(batch.steps));
            if (run.showsProgress())
                clock.showProgress(step - 1, last ? std::optional(end - step) : std::nullopt, p.dt);
        }
        run.backend.drain(recorder);
        run.outputs.flush();
        clock.endProgress();
    };
    for (const std::int64_t reset : resets) {
        if (reset >= end) {
            run.outputs.log().writeAndShow(
                "Note: -resetstep lies beyond the last step, so the timers are not reset there.");
            break;
        }
        runUntil(reset);
        run.outputs.log().writeAndShow(fmt::format("step {}: resetting all time and cycle counters\n", step));
        clock.reset(reset == lastReset[-1]);
    }
    runUntil(end);

    if (recorder.finalFrame) run.outputs.writeStructure(std::move(*recorder.finalFrame));
    run.outputs.logAverages(end - schedule.firstStep());
    clock.report(p.dt);
}

} // namespace mdmini
