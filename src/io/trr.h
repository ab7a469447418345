// Reads and writes .trr full-precision trajectories. A file holds frames and nothing else.
#pragma once

#include "input/run_input.h"
#include "io/xdr.h"

namespace mdmini {

/// Encodes whichever of x, v and f the frame has.
std::string encodeTrrFrame(const Frame& frame);
Frame decodeTrrFrame(XdrReader& in);

} // namespace mdmini
