#include "run/recorder.h"

#include <utility>

namespace mdmini {

void Recorder::onFrame(Frame frame) {
    if (frame.step < firstNewStep_) return;
    frame.time = input_.parameters.timeAt(frame.step);
    if (frame.step == schedule_.lastStep()) finalFrame = frame;
    outputs_.writeDueFrames(std::move(frame));
}

void Recorder::onReport(std::int64_t step, const Report& report, std::span<const BathReport> baths) {
    if (step < firstNewStep_) return;
    const EnergyTerms terms = namer_.name(report, baths);
    for (const EnergyTerm& term : terms) // which can overflow with no atom moving, if those that clash are frozen
        if (!std::isfinite(static_cast<float>(term.value)))
            throw Error("By step {} the system has blown up: \"{}\" is {:g}. Look for overlapping atoms, minimise and "
                        "equilibrate further, or shorten dt.",
                        step, term.name, term.value);
    if (report.constraintFailures > std::exchange(failures_, report.constraintFailures))
        outputs_.log().writeAndShow(fmt::format("Warning: by step {}, constraints could not be met {} times, "
                                                "because a bond turned too far in one step.",
                                                step, failures_));

    const double time = input_.parameters.timeAt(step);
    if (schedule_.samplesEnergy(step)) outputs_.sampleEnergies(terms);
    if (schedule_.writesEnergy(step)) outputs_.writeEnergies(step, time, terms);
    if (schedule_.logsEnergy(step)) outputs_.log().writeEnergies(step, time, terms);
}

} // namespace mdmini
