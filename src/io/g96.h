// Reads and writes structures in the format of GROMOS-96: named blocks of text, with nine decimals.
#pragma once

#include <string_view>

#include "input/run_input.h"

namespace mdmini {

/// Returns the text of a .g96 file, with velocities if the frame has them.
std::string encodeG96(const Topology& top, const Frame& frame);

/// Takes the blocks of one structure off the front of `text`; the box ends it. Velocities are not read.
Frame decodeG96Frame(std::string_view& text, std::string_view fileName);

} // namespace mdmini
