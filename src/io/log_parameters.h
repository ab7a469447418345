#pragma once

#include "input/parameters.h"

namespace mdmini {

/// The block "Input Parameters" of mdrun's log, in its order and layout. Of a method that mdmini does not have, it
/// gives only the switch.
std::string listParameters(const Parameters& p);

} // namespace mdmini
