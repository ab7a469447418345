// Structures as text, in fixed columns.
#pragma once

#include <string_view>

#include "system/run_input.h"

namespace mdmini {

/// With velocities if the frame has them.
std::string encodeGro(const Topology& top, const Frame& frame);

/// The diagonal, and for a triclinic box the other six, in the order of .gro and .g96 files.
std::vector<float> listBox(const Mat3& box);

/// Takes one structure off the front of `text`, with any blank lines after it. Velocities are not read.
Frame decodeGroFrame(std::string_view& text, std::string_view fileName);

} // namespace mdmini
