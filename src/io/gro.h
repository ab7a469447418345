// Reads and writes .gro structures, which are text in fixed columns.
#pragma once

#include <string_view>

#include "input/run_input.h"

namespace mdmini {

/// Returns the text of a .gro file, with velocities if the frame has them.
std::string encodeGro(const Topology& top, const Frame& frame);

/// Takes one structure off the front of `text`, with any blank lines after it. Velocities are not read.
Frame decodeGroFrame(std::string_view& text, std::string_view fileName);

} // namespace mdmini
