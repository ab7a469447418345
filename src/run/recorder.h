#pragma once

#include "run/energy_terms.h"
#include "run/loops.h"
#include "run/schedule.h"

namespace mdmini {

/// Checks the results of the steps of dynamics, and files them.
class Recorder final : public Observer {
public:
    /// Steps before `firstNewStep` are repeats, whose results are in the files already.
    Recorder(const Run& run, const Schedule& schedule, std::int64_t firstNewStep)
        : input_(run.model.input), schedule_(schedule), outputs_(run.outputs), namer_(run.model, false),
          firstNewStep_(firstNewStep) {}

    void onFrame(Frame frame) override;
    void onReport(std::int64_t step, const Report& report, std::span<const BathReport> baths) override;

    std::optional<Frame> finalFrame;

private:
    const RunInput& input_;
    const Schedule& schedule_;
    Outputs& outputs_;
    EnergyNamer namer_;
    std::int64_t firstNewStep_;
    int failures_ = 0;
};

} // namespace mdmini
