// What a device holds of a free-energy run whatever its domain: lambda, the table of states, and the meshes' charges.
#pragma once

#include "device/device.h"
#include "forces/perturbed/follow_lambda.h"
#include "model/model.h"

namespace mdmini {

template <ComputeDevice Device> class LambdaArrays {
public:
    /// The last two arguments point into the device's memory.
    LambdaArrays(Device& device, const Model& model, UniformTerms* uniform, const std::int64_t* batchStart)
        : device_(device), model_(model), uniform_(uniform), batchStart_(batchStart) {
        if (!model.input.parameters.freeEnergy) return;
        states_ = {device, "lambda states", model.input.parameters.freeEnergy->states};
        if (!model.atoms.perturbed.empty()) fillTable();
        set(model.input.parameters.startLambdas());
    }

    // These point into the device's memory.
    const Lambdas* lambdas() const { return &uniform_->lambdas; }
    const Lambdas* states() const { return states_.data(); }
    /// Returns the amounts of a mesh pass by atom, or null if no atom is perturbed. Padding, as atom -1, has 0.
    const float* amountsOf(int pass) const { return table_.size() > 0 ? table_.data() + placeOf(pass, 0) : nullptr; }

    void set(const Lambdas& lambdas) const { follow(lambdas, {}, 0); }
    /// Takes the value that slow growth has at this place in the batch.
    void grow(int offset) const {
        LambdaPath path = model_.input.parameters.freeEnergy->path();
        path.rows = states();
        follow({}, path, offset);
    }

private:
    std::size_t placeOf(int pass, int atom) const { return pass * (model_.atoms.size() + std::size_t{1}) + 1 + atom; }

    void fillTable() {
        const NonbondedModel& nonbonded = model_.nonbonded;
        const auto passCount = static_cast<int>(nonbonded.passes.size());
        std::vector<float> table(placeOf(passCount, 0));
        std::vector<PerturbedAmount> amounts;
        for (int k = 0; k < passCount; ++k) {
            const MeshPass pass = nonbonded.passes[k];
            const PmeKind kind = nonbonded.meshes[pass.mesh].kind;
            for (int atom = 0; atom < model_.atoms.size(); ++atom) {
                const PerturbedAmount amount{placeOf(k, atom), nonbonded.amountsOf(model_.atoms.endsOf(atom), kind),
                                             pass.amounts, lambdaOf(kind)};
                table[amount.place] = amount.at({});
                if (amount.ends[0] != amount.ends[1] && pass.givesForces()) amounts.push_back(amount);
            }
        }
        table_ = {device_, "mesh amounts", table};
        amounts_ = {device_, "perturbed mesh amounts", amounts};
    }

    void follow(const Lambdas& fixed, const LambdaPath& path, int offset) const {
        const auto count = static_cast<int>(amounts_.size());
        device_.forEach(count + 1, FollowLambda{fixed, path, batchStart_, offset, model_.nonbonded.uniform, uniform_,
                                                count, amounts_.data(), table_.data()});
    }

    Device& device_;
    const Model& model_;
    UniformTerms* uniform_;
    const std::int64_t* batchStart_;
    ArrayOn<Device, Lambdas> states_;
    ArrayOn<Device, float> table_;
    ArrayOn<Device, PerturbedAmount> amounts_;
};

} // namespace mdmini
