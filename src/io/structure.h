// Encodes a structure in the format that a file's name asks for.
#pragma once

#include "input/run_input.h"
#include "io/file.h"

namespace mdmini {

/// Returns .pdb or .g96 text for a path with that extension, and .gro text for any other.
std::string encodeStructure(const Path& path, const Topology& top, const Frame& frame);

} // namespace mdmini
