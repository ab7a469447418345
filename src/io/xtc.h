// Reads and writes .xtc compressed trajectories. Positions are rounded to a grid, and stored as small steps where atoms
// are close.
#pragma once

#include "input/run_input.h"
#include "io/xdr.h"

namespace mdmini {

/// `precision` is in grid points per nm.
std::string encodeXtcFrame(const Frame& frame, float precision);
Frame decodeXtcFrame(XdrReader& in);

} // namespace mdmini
