// This file joins up molecules that the periodic boundaries have split.
#pragma once

#include "input/run_input.h"

namespace mdmini {

/// Moves atoms by box vectors to the image next to their bonded neighbours. A molecule's first atom stays.
void makeMoleculesWhole(const Topology& top, Frame& frame);

} // namespace mdmini
