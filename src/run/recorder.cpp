#include "run/recorder.h"

#include <utility>

#include "run/free_energy.h"

namespace mdmini {

void Recorder::onFrame(Frame frame) {
    if (frame.step < firstNewStep_) return;
    frame.time = input_.parameters.timeAt(frame.step);
    frame.lambda = input_.parameters.lambdasAt(frame.step)[Lambda::Fep];
    if (schedule_.endsWithFrame(frame.step)) finalFrame = frame;
    outputs_.writeDueFrames(std::move(frame));
}

void Recorder::onReport(std::int64_t step, const Report& report) {
    lists_.noteReport(step, report);
    if (step < firstNewStep_) return;
    const EnergyTerms terms = namer_.name(report);
    for (const EnergyTerm& term : terms) // which can overflow with no atom moving, if those that clash are frozen
        if (!std::isfinite(static_cast<float>(term.value)))
            throw Error("By step {} the system has blown up: \"{}\" is {:g}. Look for overlapping atoms, minimise and "
                        "equilibrate further, or shorten dt.",
                        step, term.name, term.value);
    notices_.tell(step, report.mishaps);
    notices_.checkConstraints(step, report);

    const double time = input_.parameters.timeAt(step);
    lastEnergies.potential = valueOf(terms, "Potential");
    if (input_.parameters.freeEnergy) lastEnergies = namer_.dhdl(report, terms);
    if (schedule_.writesDhdl(step)) outputs_.writeDhdl(time, lastEnergies);
    if (schedule_.logsEnergy(step) && input_.parameters.growsLambda())
        outputs_.log().write(describeLambdas("Current", report.lambdas));
    if (schedule_.samplesEnergy(step)) outputs_.sampleEnergies(terms);
    const std::vector<EdrBlock> blocks = terms_.dueBlocks(step, report.terms);
    if (schedule_.writesEnergy(step)) outputs_.writeEnergies(step, time, terms, blocks);
    else outputs_.writeBlocks(step, time, terms, blocks);
    if (schedule_.logsEnergy(step)) outputs_.log().writeEnergies(step, time, terms);
    outputs_.writeDueRows(terms_.files, step, time, report.terms);
    if (!alarm) alarm = terms_.firstAlarm(report.terms);
    lastReport_ = report;
    if (const std::optional<double> energy = namer_.conservedEnergy(terms)) {
        last_ = {time, *energy};
        if (!first_) first_ = last_;
    }
}

void Recorder::logClosing(int part, std::int64_t steps) {
    if (conserves_) logDrift(part);
    outputs_.logAverages(steps, namer_.fixedBox(lastReport_));
}

void Recorder::logDrift(int part) {
    if (!first_ || last_->time == first_->time) return;
    const double length = last_->time - first_->time;
    outputs_.log().write(
        fmt::format("\nEnergy conservation over simulation part #{} of length {:g} ps, time {:g} to {:g} ps\n"
                    "  Conserved energy drift: {:.2e} kJ/mol/ps per atom\n\n",
                    part, length, first_->time, last_->time,
                    (last_->conservedEnergy - first_->conservedEnergy) / (length * input_.topology.atomCount)));
}

} // namespace mdmini
