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
        terms = namer.name(report, baths_);
    }

    void onFrame(Frame captured) override { frame = std::move(captured); }
    void onReport(std::int64_t /*step*/, const Report& sums, std::span<const BathReport> baths) override {
        report = sums;
        baths_.assign(baths.begin(), baths.end());
    }

    double potential() const { return valueOf(terms, "Potential"); }

    Report report{};
    EnergyTerms terms;
    Frame frame;

private:
    std::vector<BathReport> baths_;
};

} // namespace mdmini
