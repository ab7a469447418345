// The pull code: potentials and constraints on coordinates made from the centres of groups of atoms.
#pragma once

#include "forces/force_term.h"

namespace mdmini {

std::unique_ptr<ForceTerm> makePull(const Model& model, TermRegistry& registry);

} // namespace mdmini
