// This file has what the energy minimisers share: trials, the best state so far, and the output.
#pragma once

#include "run/evaluation.h"
#include "run/notices.h"
#include "run/run_clock.h"

namespace mdmini {

/// A Minimiser iterates until the forces are small enough, the steps are used up or it can get no further.
class Minimiser : public Loop {
public:
    std::optional<int> advance() final;

protected:
    /// Evaluates the start, which becomes the best state. `name` is the method's in mdrun's log.
    Minimiser(const Run& run, std::string_view name);

    virtual void iterate() = 0;
    virtual bool isOutOfSteps() const = 0;
    /// Returns the number of steps that mdrun would report at the end.
    virtual std::int64_t stepsToReport() const = 0;

    /// Evaluates the best positions plus `scale` times the direction, or without one times their forces.
    /// It returns nothing if constraints failed, or the result is not finite.
    std::optional<Evaluation> tryMove(double scale, const std::vector<Vec3>& direction = {});
    /// Makes the last trial the best state.
    void accept(Evaluation trial);

    void writeEnergies() const;
    /// Writes the best state, if the intervals ask for it at this count.
    void writeDueFrame(std::int64_t count) const;
    /// Shows the line of -v, with `detail` after the step.
    void show(const Evaluation& state, std::string_view detail, char end) const;

    bool hasConverged() const { return best_.report.largestForce < parameters_.emtol; }

    const Run& run_;
    const Parameters& parameters_;

private:
    Evaluation evaluate();
    Evaluation evaluateStart();
    Frame bestFrame(std::int64_t step) const;
    void finish(bool isComplete);

    std::string name_;
    RunClock clock_;
    EnergyNamer namer_;
    Notices notices_;
    std::int64_t evaluations_ = 0;
    unsigned long long failures_ = 0;

protected:
    std::int64_t step_ = 0;
    bool isStuck_ = false;
    Evaluation best_;
};

std::unique_ptr<Loop> startSteepestDescent(const Run& run);
/// Starts conjugate gradients or L-BFGS.
std::unique_ptr<Loop> startLineSearches(const Run& run);

} // namespace mdmini
