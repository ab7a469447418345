// Owns the arrays that do not depend on which atoms a rank has: box, coupling state, sums and reports.
#pragma once

#include "forces/pairs/list_capacity.h"
#include "integrate/coupling.h"

namespace mdmini {

template <class Device> struct GlobalState {
    template <class T> using Array = typename Device::template Array<T>;

    GlobalState(const Model& source, const ListPlan& listPlan, bool exactSums)
        : model(source), plan(listPlan), reproducible(exactSums) {}

    /// The lists must be allocated again afterwards.
    void replan(Device& device, const ListPlan& next) {
        device.forgetRecordings();
        plan = next;
        capacity = usualCapacity(plan);
        device.upload(settings, std::vector{makeCouplingSettings(model, plan.outerRadius)});
    }

    GlobalSums sums() const {
        return {partialSums.data(), totals.data(), static_cast<int>(totals.size()), reproducible};
    }
    Coupling couplingView() const {
        return {settings.data(),        coupling.data(), baths.data(), comGroups.data(), annealing.data(),
                annealingPoints.data(), totals.data(),   cell.data(),  status.data()};
    }

    const Model& model;
    ListPlan plan;
    const bool reproducible;
    ListCapacity capacity = usualCapacity(plan);

    // Per atom type
    Array<LjPair> ljTable{"Lennard-Jones table", model.nonbonded.ljTable};
    Array<std::uint8_t> typeHasLj{"type flags", model.nonbonded.typeHasLj};
    Array<float> ljPmeCoefficient{"dispersion coefficients", model.nonbonded.ljPmeCoefficient};

    Array<Cell> cell{"box", 1};
    Array<Status> status{"status", 1};
    Array<CouplingSettings> settings{"coupling settings", std::vector{makeCouplingSettings(model, plan.outerRadius)}};
    Array<CouplingState> coupling{"coupling state", std::vector{makeCouplingState(model.input)}};
    Array<HeatBath> baths{"heat baths", makeHeatBaths(model.input.parameters)};
    Array<ComGroup> comGroups{"centre-of-mass groups", makeComGroups(model)};
    Array<AnnealingPlan> annealing{"annealing plans", makeAnnealingPlans(model.input.parameters)};
    Array<AnnealingPoint> annealingPoints{"annealing points", makeAnnealingPoints(model.input.parameters)};
    const int motionGroupCount = static_cast<int>(std::max(baths.size(), comGroups.size()));
    Array<double> totals{"sums", sum::kinetic(motionGroupCount)};
    Array<double> partialSums{"partial sums", totals.size() * GlobalSums::rowCount};

    // As they were at the last search, from which steps are repeated if a list overflows
    Array<CouplingState> savedCoupling{"saved coupling state", 1};
    Array<HeatBath> savedBaths{"saved heat baths", baths.size()};

    // Of the current batch, in the order of their steps. Steps without a report use the next place as scratch.
    Array<Report> reports{"reports", Batch::maxSteps + 1};
    Array<BathReport> bathReports{"bath reports", reports.size() * baths.size()};
};

} // namespace mdmini
