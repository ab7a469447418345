// The state of a simulation that does not depend on which atoms a rank has. Every rank has a copy of its own.
#pragma once

#include "atoms/layout.h"
#include "comm/rank_sums.h"
#include "device/sum_arrays.h"
#include "engine/backend.h"
#include "forces/pairs/pair_arrays.h"
#include "forces/perturbed/lambda_arrays.h"
#include "forces/term_arrays.h"
#include "integrate/coupling_arrays.h"

namespace mdmini {

template <ComputeDevice Device> struct GlobalState {
    /// A single rank has no transport.
    GlobalState(Device& on, const BackendJob& job, Transport* toOthers, bool exactSums)
        : device(on), model(job.model), forces(job.forces), split(job.decomposition), transport(toOthers),
          plan(job.lists), sums{on, forces.registry.columns.end, exactSums} {}

    /// Totals these columns of the global sums, over the rows of this rank and then over all ranks.
    void totalSums(Span columns) const {
        device.forEach(columns.size(), TotalSums{sums.view(), columns.begin});
        rankSums.complete(sums.totals.data() + columns.begin, columns.size());
    }

    /// The lists must be allocated again afterwards.
    void replan(const ListPlan& next) {
        device.forgetRecordings();
        plan = next;
        capacity = usualCapacity(plan);
        coupling.setListRadius(plan.outerRadius);
    }

    void setProgress(std::int64_t step, const Lambdas& lambdas) const {
        device.transfer(&coupling.view().state->batchStart, &step, sizeof(step));
        if (model.input.parameters.freeEnergy) lambda.set(lambdas);
    }

    /// Returns the first of the columns in sum::perturbed.
    int perturbedColumn() const { return forces.registry.perturbed.columns.begin; }
    GroupSums groupSums() const {
        return {sums.view().from(forces.registry.groups.columns.begin), model.input.parameters.energyGroupCount};
    }
    /// Returns what the keys of a mesh pass's atoms lead to; see PmeAtoms.
    const float* meshAmounts(int pass) const {
        if (!model.atoms.perturbed.empty()) return lambda.amountsOf(pass);
        return model.nonbonded.meshes[pass].kind == PmeKind::Dispersion ? types.ljPmeCoefficient.data() : nullptr;
    }

    Device& device;
    const Model& model;
    const ForceTerms& forces;
    const Decomposition* split;
    Transport* transport;
    ListPlan plan;
    ListCapacity capacity = usualCapacity(plan);
    int listOverflows = 0;

    SumArrays<Device> sums;
    RankSums<Device> rankSums{device, transport, split != nullptr ? split->ranks.size() : 1, sums.width};
    ArrayOn<Device, Status> status{device, "status", 1};
    TypeTables<Device> types{device, model.nonbonded};
    CouplingArrays<Device> coupling{device, model, plan.outerRadius, sums.totals.data(), status.data()};
    LambdaArrays<Device> lambda{device, model, coupling.uniformTerms(), &coupling.view().state->batchStart};
    TermArrays<Device> terms{device, forces.registry, sums.totals.data(), status.data()};
};

} // namespace mdmini
