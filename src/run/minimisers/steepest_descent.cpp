// This file minimises the energy by steepest descent. A trial moves the atom with the largest force by the step size,
// and the others in proportion. The step grows while the energy falls, and is halved when it does not.
#include "run/minimisers/minimiser.h"

namespace mdmini {
namespace {

class SteepestDescent final : public Minimiser {
public:
    explicit SteepestDescent(const Run& run) : Minimiser(run, "Steepest Descents") {
        showTrial(best_, true);
        writeDueFrame(++accepted_);
    }

private:
    void iterate() override {
        constexpr double growth = 1.2, shrinkage = 0.5;
        constexpr double smallestStep = 1e-6; // nm; single precision resolves nothing finer
        ++step_;
        std::optional<Evaluation> trial = tryMove(stepSize_ / best_.report.largestForce);
        const bool isBetter = trial && trial->potential() < best_.potential();
        if (trial) showTrial(*trial, isBetter);
        stepSize_ *= isBetter ? growth : shrinkage;
        isStuck_ = stepSize_ < smallestStep;
        if (!isBetter) return;
        accept(std::move(*trial));
        writeEnergies();
        writeDueFrame(++accepted_);
    }

    bool isOutOfSteps() const override { return step_ == parameters_.nsteps; }
    std::int64_t stepsToReport() const override { return step_ + 1; }

    void showTrial(const Evaluation& trial, bool isAccepted) const {
        show(trial, fmt::format(" Dmax= {:6.1e} nm,", stepSize_), isAccepted ? '\n' : '\r');
    }

    double stepSize_ = parameters_.emstep;
    std::int64_t accepted_ = 0; // As in mdrun, the intervals of frames count these.
};

} // namespace

std::unique_ptr<Loop> startSteepestDescent(const Run& run) { return std::make_unique<SteepestDescent>(run); }

} // namespace mdmini
