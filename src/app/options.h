// Turns flags and variables into Options.
#pragma once

#include <span>

#include "run/options.h"

namespace mdmini {

/// `arguments` starts with the program's name. Throws an Error that names the offending flag.
Options parseOptions(std::span<const std::string> arguments);

} // namespace mdmini
