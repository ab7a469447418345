// The files pullx.xvg and pullf.xvg.
#pragma once

#include "forces/term_registry.h"

namespace mdmini::pull {

/// Registers both files, whose rows come from the CoordinateState of each coordinate in `states`. Returns the state for
/// the sums of each, which is empty unless it has averages.
std::array<TermState, 2> addFiles(const Pull& settings, TermState states, TermRegistry& registry);

} // namespace mdmini::pull
