// Forces besides the pair, PME and bonded ones. Each has a folder of its own, and a line in force_term.cpp.
#pragma once

#include <memory>

#include "forces/term_registry.h"
#include "model/model.h"

namespace mdmini {

class TermStep;

class ForceTerm {
public:
    virtual ~ForceTerm() = default;

    /// On a step with `work.onHost`, this comes before any force is queued. What it copies to the host can be worked on
    /// in `addForces`, while a GPU computes the other forces. It returns whether the step must sum energies.
    virtual bool prepare(const TermStep& /*step*/) { return false; }
    /// Queues the term's operations, before the forces on virtual sites are handed on. On a step with `work.onHost`
    /// they follow the other forces. Otherwise a GPU may run them beside those, and records them once to replay them,
    /// so they must depend on `step` alone.
    virtual void addForces(const TermStep& step) = 0;
    /// Queues what corrects the atoms after the move of a step of dynamics, and after the other constraints. With
    /// Motion::None, it is for the `positions` and then the `velocities` at the start of a run that is no continuation.
    virtual void constrain(const TermStep& /*step*/) {}
};

/// Makes a term and registers what it needs, or returns null if the input does not ask for it. Every rank calls it.
using MakeForceTerm = std::function<std::unique_ptr<ForceTerm>(const Model&, TermRegistry&)>;

/// Returns the makers of the terms that are part of mdmini.
std::vector<MakeForceTerm> builtInForceTerms();

/// The terms of one simulation.
struct ForceTerms {
    ForceTerms(const Model& model, const std::vector<MakeForceTerm>& makers);

    TermRegistry registry;
    std::vector<std::unique_ptr<ForceTerm>> terms;
};

} // namespace mdmini
