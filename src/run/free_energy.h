// Assembles the derivatives and foreign energies of a free-energy run from the sums of a report.
#pragma once

#include "integrate/report.h"
#include "io/dhdl.h"
#include "model/model.h"

namespace mdmini {

/// Returns the slopes and the foreign energies. The rest of the sample is left at zero.
DhdlSample sampleFreeEnergy(const Model& model, const TermRegistry& registry, const Report& report);

/// Returns a line for the log. `which` is "Initial" or "Current".
std::string describeLambdas(std::string_view which, const Lambdas& lambdas);

/// Throws if the input's free-energy settings do not suit this kind of run, or its length.
void requireLambdaFits(const RunInput& input, std::string_view fileName);

} // namespace mdmini
