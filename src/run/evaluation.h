// This file has one evaluation of the forces, as a minimisation or a rerun needs it.
#pragma once

#include "run/energy_terms.h"
#include "run/loops.h"

namespace mdmini {

/// An Evaluation computes the forces and energies of the back end's current positions, and waits for them. It is for
/// loops that must see each result before going on.
class Evaluation final : public Observer {
public:
    Evaluation(const Run& run, const EnergyNamer& namer, Motion motion, bool withFrame) {
        const StepWork work{.motion = motion,
                            .search = true,
                            .prune = true,
                            .energy = true,
                            .report = true,
                            .samples = true,
                            .foreign = motion == Motion::None ? Foreign::Written : Foreign::None,
                            .onHost = !run.terms.hostIntervals.empty(),
                            .positions = withFrame,
                            .forces = withFrame};
        run.backend.run({0, {work}}, *this);
        run.backend.drain(*this);
        if (const std::optional<std::string> alarm = run.terms.firstAlarm(report.terms)) throw Error("{}", *alarm);
        terms = namer.name(report);
    }

    void onFrame(Frame captured) override { frame = std::move(captured); }
    void onReport(std::int64_t /*step*/, const Report& arrived) override { report = arrived; }

    double potential() const { return valueOf(terms, "Potential"); }

    Report report{};
    EnergyTerms terms;
    Frame frame;
};

} // namespace mdmini
