// The state of a simulation that does not depend on which atoms a rank has. Every rank has a copy of its own.
#pragma once

#include "device/sum_arrays.h"
#include "engine/backend.h"
#include "forces/pairs/pair_arrays.h"
#include "forces/perturbed/lambda_arrays.h"
#include "forces/term_arrays.h"
#include "integrate/coupling_arrays.h"

namespace mdmini {

template <ComputeDevice Device> struct GlobalState {
    GlobalState(Device& on, const BackendJob& job, bool exactSums)
        : device(on), model(job.model), forces(job.forces),
          plan(job.lists), sums{on, forces.registry.columns.end, exactSums} {}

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
    ListPlan plan;
    ListCapacity capacity = usualCapacity(plan);
    int listOverflows = 0;

    SumArrays<Device> sums;
    ArrayOn<Device, Status> status{device, "status", 1};
    TypeTables<Device> types{device, model.nonbonded};
    CouplingArrays<Device> coupling{device, model, plan.outerRadius, sums.totals.data(), status.data()};
    LambdaArrays<Device> lambda{device, model, coupling.uniformTerms(), &coupling.view().state->batchStart};
    TermArrays<Device> terms{device, forces.registry, sums.totals.data(), status.data()};
};

} // namespace mdmini
