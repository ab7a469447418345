// Runs a simulation's force terms on a device.
#pragma once

#include "engine/domain_arrays.h"
#include "forces/term_step.h"

namespace mdmini {

template <ComputeDevice Device> class TermForces final : public TermStep {
public:
    /// `offset` is the step's place in its batch.
    TermForces(const DomainArrays<Device>& arrays, StepWork flags, int offset)
        : TermStep(
              flags, arrays.atoms.particles(), arrays.slow.particles(),
              {.batchStart = arrays.atoms.particles().batchStart,
               .offset = offset,
               .tinit = arrays.global.model.input.parameters.tinit,
               .dt = arrays.global.model.input.parameters.isDynamics() ? arrays.global.model.input.parameters.dt : 0},
              arrays.global.lambda.lambdas(), arrays.global.sums.view(), arrays.global.perturbedColumn(),
              arrays.global.groupSums(), arrays.global.device.gpuQueue()),
          global_(arrays.global) {}

    /// Returns whether a term needs the step's energies.
    bool prepareAll() const {
        bool needsEnergy = false;
        for (const std::unique_ptr<ForceTerm>& term : global_.forces.terms)
            needsEnergy = term->prepare(*this) || needsEnergy;
        return needsEnergy;
    }

    void addAll() const {
        for (const std::unique_ptr<ForceTerm>& term : global_.forces.terms) term->addForces(*this);
        if (!work.energy) return;
        for (const auto& [name, energy] : global_.forces.registry.energies)
            totalColumns({energy.column, energy.column + 1});
    }

    void constrainAll() const {
        for (const std::unique_ptr<ForceTerm>& term : global_.forces.terms) term->constrain(*this);
    }

    const UniformTerms* uniformTerms() const override { return global_.coupling.uniformTerms(); }
    void mark() const override { global_.terms.mark(); }
    void waitForMark() const override {
        requireHost();
        global_.terms.waitForMark();
    }

private:
    void totalColumns(Span columns) const override { global_.totalSums(columns); }
    double* stateData() const override { return global_.terms.state(); }
    void* tableData(int index) const override { return global_.terms.table(index); }
    void* mailboxData(int index) const override { return global_.terms.mailbox(index); }
    void transfer(void* to, const void* from, std::size_t bytes) const override {
        requireHost();
        global_.device.transfer(to, from, bytes);
    }
    void requireHost() const {
        if (!work.onHost)
            throw Error("A force term has used the host on a step that it did not name with needHostEvery.");
    }

    const GlobalState<Device>& global_;
};

} // namespace mdmini
