// This file decides what happens on which step of a run of dynamics.
#pragma once

#include <optional>

#include "device/work.h"
#include "forces/term_registry.h"
#include "model/list_plan.h"

namespace mdmini {

/// Returns whether something with this interval falls on `step`. An interval of 0 means never.
constexpr bool isDue(std::int64_t step, std::int64_t interval) { return interval > 0 && step % interval == 0; }

/// A Schedule turns the intervals of the input and of the pair lists into each step's work, and steps into batches.
///
/// Members that exchange replicas meet after every attempt, and after every 100 steps, to agree on stopping and on
/// checkpoints. The step after a meeting searches, so their regular searches come one step later too.
class Schedule {
public:
    Schedule(const Parameters& p, const TermRegistry& terms, const ListPlan& plan, bool finalFrame,
             int exchangeInterval = 0);

    std::int64_t firstStep() const { return first_; }
    /// Returns nothing for a run without end.
    std::optional<std::int64_t> lastStep() const { return last_; }
    /// Sets the first step of a run that continues another.
    void startAt(std::int64_t step, bool velocitiesLag) {
        first_ = step;
        velocitiesLag_ = velocitiesLag;
    }
    /// Follows a new plan from `step` on, and makes that step search.
    void replan(std::int64_t step, const ListPlan& plan) {
        plan_ = plan;
        replannedAt_ = step;
    }
    void stopAt(std::int64_t step) { last_ = step; }
    /// Returns the first regular search on or after a step.
    std::int64_t searchFrom(std::int64_t step) const {
        const std::int64_t ofList = nextInCycle(step, plan_.outerLifetime);
        return exchangeInterval_ > 0 ? std::min(ofList, meetingFrom(step)) : ofList;
    }
    /// Returns the first step, on or after this one, that follows a meeting.
    std::int64_t meetingFrom(std::int64_t step) const {
        return std::min(nextInCycle(step, exchangeInterval_), nextInCycle(step, Batch::maxSteps));
    }
    bool followsMeeting(std::int64_t step) const { return exchangeInterval_ > 0 && meetingFrom(step) == step; }
    bool exchangesAfter(std::int64_t step) const { return step > 0 && isDue(step, exchangeInterval_); }

    bool endsWithFrame(std::int64_t step) const { return finalFrame_ && step == lastStep(); }
    bool samplesEnergy(std::int64_t step) const { return isDue(step, parameters_.nstcalcenergy); }
    bool writesEnergy(std::int64_t step) const { return isDue(step, parameters_.nstenergy) || step == lastStep(); }
    bool writesDhdl(std::int64_t step) const { return isDue(step, parameters_.nstdhdl()); }
    bool logsEnergy(std::int64_t step) const {
        return isDue(step, parameters_.nstlog) || step == parameters_.initStep || step == lastStep();
    }

    StepWork workAt(std::int64_t step) const;
    /// Returns as many steps as one batch can hold, from `step` up to but not including `end`.
    Batch batchFrom(std::int64_t step, std::int64_t end) const;

private:
    int placeInCycle(std::int64_t step, int length) const {
        return static_cast<int>(((step - (exchangeInterval_ > 0 ? 1 : 0)) % length + length) % length);
    }
    std::int64_t nextInCycle(std::int64_t step, int length) const {
        return step + (length - placeInCycle(step, length)) % length;
    }
    bool samples(std::int64_t step) const { return samplesEnergy(step) || writesEnergy(step) || logsEnergy(step); }
    bool reports(std::int64_t step) const {
        const auto isWritten = [&](const auto& output) { return isDue(step, output.interval); };
        return samples(step) || isDue(step, plan_.checkInterval) || exchangesAfter(step) || writesDhdl(step) ||
               (!terms_.alarms.empty() && isDue(step, Batch::maxSteps)) ||
               std::ranges::any_of(terms_.files, isWritten) || std::ranges::any_of(terms_.blocks, isWritten);
    }
    bool needsEnergy(std::int64_t step) const {
        return reports(step) || (parameters_.hasBarostat() && isDue(step, parameters_.nstpcouple));
    }
    bool couplesTemperature(std::int64_t step) const;

    const Parameters& parameters_;
    const TermRegistry& terms_;
    ListPlan plan_;
    bool finalFrame_;
    int exchangeInterval_;
    std::int64_t first_;
    std::optional<std::int64_t> last_, replannedAt_;
    bool velocitiesLag_ = false; // at the first step
};

} // namespace mdmini
