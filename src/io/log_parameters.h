// Lists a run's .mdp settings for the log.
#pragma once

#include "input/parameters.h"

namespace mdmini {

/// Returns the block "Input Parameters" of mdrun's log, in its order and layout. For a method that mdmini does not
/// have, it gives only the switch.
std::string listParameters(const Parameters& p);

} // namespace mdmini
