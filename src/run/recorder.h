// Takes the results of dynamics to the output files.
#pragma once

#include "run/energy_terms.h"
#include "run/loops.h"
#include "run/notices.h"
#include "run/schedule.h"

namespace mdmini {

/// Checks the results of the steps of dynamics, and files them.
class Recorder final : public Observer {
public:
    /// Steps before `firstNewStep` are repeats, whose results are in the files already.
    Recorder(const Run& run, const Schedule& schedule, std::int64_t firstNewStep)
        : input_(run.model.input), terms_(run.terms), schedule_(schedule), outputs_(run.outputs), lists_(run.lists),
          namer_(run.model, run.terms, false), notices_(run.model, run.outputs.log()), firstNewStep_(firstNewStep),
          conserves_(run.exchange == nullptr) {}

    void onFrame(Frame frame) override;
    void onReport(std::int64_t step, const Report& report) override;

    /// Writes the drift of the conserved energy in this part of the run, and the averages over all its steps.
    void logClosing(int part, std::int64_t steps);

    std::optional<Frame> finalFrame;  // with velocities; only if the schedule asks for one
    std::optional<std::string> alarm; // the first that a force term has raised
    DhdlSample lastEnergies{};        // Without free energy, it has only the potential.

private:
    struct Sample {
        double time, conservedEnergy;
    };

    void logDrift(int part);

    const RunInput& input_;
    const TermRegistry& terms_;
    const Schedule& schedule_;
    Outputs& outputs_;
    ListReview& lists_;
    EnergyNamer namer_;
    Notices notices_;
    std::int64_t firstNewStep_;
    bool conserves_; // A swap of replicas changes the conserved energy.
    std::optional<Sample> first_, last_;
    Report lastReport_{};
};

} // namespace mdmini
