// One evaluation of the forces, as a minimisation or a rerun needs it.
#pragma once

#include "engine/backend.h"
#include "run/energy_terms.h"

namespace mdmini {

/// The forces and energies of the back end's current positions, for loops that must see each result before going on.
class Evaluation final : public Observer {
public:
    Evaluation(Backend& backend, const EnergyNamer& namer, Motion motion, bool withFrame) {
        const StepWork work{.motion = motion,
                            .search = true,
                            .prune = true,
                            .energy = true,
                            .report = true,
                            .positions = withFrame,
                            .forces = withFrame};
        backend.run({0, {work}}, *this);
        backend.drain(*this);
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
