// Full-precision trajectories: a file is frames and nothing else.
#pragma once

#include "input/run_input.h"
#include "io/xdr.h"

namespace mdmini {

/// Holds whichever of x, v and f the frame has.
std::string encodeTrrFrame(const Frame& frame);
Frame decodeTrrFrame(XdrReader& in);

} // namespace mdmini
