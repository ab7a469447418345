#include "run/schedule.h"

namespace mdmini {

Schedule::Schedule(const Parameters& p, const TermRegistry& terms, const ListPlan& plan, bool finalFrame,
                   int exchangeInterval)
    : parameters_(p), terms_(terms), plan_(plan), finalFrame_(finalFrame), exchangeInterval_(exchangeInterval),
      first_(p.initStep) {
    if (p.nsteps >= 0) last_ = p.initStep + p.nsteps;
}

/// Leap-frog has the kinetic energy of a due step only once that is over, so it couples on the next.
bool Schedule::couplesTemperature(std::int64_t step) const {
    return parameters_.hasThermostat() &&
           isDue(parameters_.integrator == mdp::Integrator::MdVv ? step : step - 1, parameters_.nsttcouple);
}

StepWork Schedule::workAt(std::int64_t step) const {
    const int age = placeInCycle(step, plan_.outerLifetime);
    StepWork work;
    work.velocitiesCaughtUp = step == first_ && !velocitiesLag_;
    work.last = step == last_;
    work.search = step == first_ || step == replannedAt_ || age == 0 || followsMeeting(step);
    work.innerAge = age % plan_.innerLifetime;
    work.prune = work.search || work.innerAge == 0;
    work.energy = needsEnergy(step);
    work.report = reports(step);
    work.samples = samples(step);
    if (writesDhdl(step)) work.foreign = Foreign::Written;
    if (parameters_.freeEnergy && exchangesAfter(step)) work.foreign = Foreign::All;
    work.thermostat = couplesTemperature(step);
    work.closesChain = parameters_.hasChains() && couplesTemperature(step - 1) && !work.velocitiesCaughtUp;
    // Leap-frog's kinetic energy at a step is the mean of those after the last move and after this one.
    work.kinetic = work.energy || (parameters_.integrator == mdp::Integrator::MdVv
                                       ? work.thermostat || work.closesChain
                                       : needsEnergy(step + 1) || couplesTemperature(step + 1));
    if (parameters_.hasPiston()) work.accelerateBox = isDue(step - 1, parameters_.nstpcouple);
    else if (parameters_.hasBarostat()) work.scaleBox = isDue(step, parameters_.nstpcouple);
    work.removeComMotion = parameters_.removesComMotion() && isDue(step, parameters_.nstcomm);
    work.slowForces = isDue(step, parameters_.mtsFactor);
    work.onHost = std::ranges::any_of(terms_.hostIntervals, [&](int interval) { return isDue(step, interval); });
    work.positions =
        endsWithFrame(step) || isDue(step, parameters_.nstxout) || isDue(step, parameters_.nstxoutCompressed);
    work.velocities = endsWithFrame(step) || isDue(step, parameters_.nstvout);
    work.forces = isDue(step, parameters_.nstfout);
    return work;
}

Batch Schedule::batchFrom(std::int64_t step, std::int64_t end) const {
    Batch batch{step, {workAt(step)}};
    bool hasFrame = batch.steps.front().hasFrame();
    while (++step < end && placeInCycle(step, Batch::maxSteps) != 0) { // ending on round steps makes batches repeat
        const StepWork work = workAt(step);
        if (work.search || (hasFrame && work.hasFrame())) break;
        hasFrame = hasFrame || work.hasFrame();
        batch.steps.push_back(work);
    }
    return batch;
}

} // namespace mdmini
