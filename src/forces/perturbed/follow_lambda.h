// The operation that brings the uniform terms and the meshes' charges to a new value of lambda.
#pragma once

#include "model/nonbonded.h"

namespace mdmini {

/// This is what a perturbed atom puts onto the mesh in one pass.
struct PerturbedAmount {
    std::size_t place; // in the table of all passes
    Ends<float> ends;
    MeshPass::Amounts amounts;
    Lambda component;

    MD_HD float at(const Lambdas& lambdas) const {
        const double lambda = lambdas[component];
        switch (amounts) {
        case MeshPass::Amounts::StateA: return ends[0];
        case MeshPass::Amounts::StateB: return ends[1];
        case MeshPass::Amounts::Mixed: return mix(ends[0], ends[1], lambda);
        default: return static_cast<float>(std::sqrt(std::max(lambda * (1 - lambda), 0.0))) * (ends[1] - ends[0]);
        }
    }
};

/// The items are the perturbed amounts, and one more for the uniform terms.
struct FollowLambda {
    Lambdas fixed; // unless the path moves
    LambdaPath path;
    const std::int64_t* batchStart;
    int offset;

    Ends<UniformTerms> ends;
    UniformTerms* uniform;
    int amountCount;
    const PerturbedAmount* amounts;
    float* table;

    MD_HD void operator()(int item) const {
        const Lambdas lambdas = path.perStep != 0 ? path.at(*batchStart + offset) : fixed;
        if (item == amountCount) {
            *uniform = UniformTerms::between(ends, lambdas);
            return;
        }
        // Until the next search, a GPU's mesh leaves out the atoms that had nothing on it at the last one.
        constexpr float nextToNothing = 1e-20F;
        const PerturbedAmount& own = amounts[item];
        const float amount = own.at(lambdas);
        table[own.place] = amount == 0 && own.ends[0] != own.ends[1] ? nextToNothing : amount;
    }
};

} // namespace mdmini
