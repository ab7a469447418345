// Reads and writes structures in the format of the Protein Data Bank: fixed columns, with lengths in angstroms.
#pragma once

#include <string_view>

#include "input/run_input.h"

namespace mdmini {

std::string encodePdb(const Topology& top, const Frame& frame);

/// Takes one model off the front of `text`. It has `lastBox` unless it brings a CRYST1 record of its own.
Frame decodePdbFrame(std::string_view& text, std::string_view fileName, const Mat3& lastBox);

} // namespace mdmini
