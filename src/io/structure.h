// A structure in the format that a file's name asks for.
#pragma once

#include "input/run_input.h"
#include "io/file.h"

namespace mdmini {

/// .pdb and .g96 by their extensions, and anything else as .gro.
std::string encodeStructure(const Path& path, const Topology& top, const Frame& frame);

} // namespace mdmini
