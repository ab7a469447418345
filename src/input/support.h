// This file decides what mdmini can simulate. Anything else is refused by name, never skipped.
#pragma once

#include <string_view>

#include "input/run_input.h"

namespace mdmini {

/// Returns one line for each setting or interaction that changes the physics and is not implemented.
std::vector<std::string> unsupportedFeatures(const RunInput& input);

/// Throws an Error that gives every such line, or that says why the numbers in the input cannot be run.
void requireSupported(const RunInput& input, std::string_view fileName);

} // namespace mdmini
