// This file declares the CPU's update in a step of dynamics. cpu_update.cpp is compiled once for each SimdLevel.
#pragma once

#include "device/cpu/simd.h"
#include "integrate/update.h"

namespace mdmini {

/// Does what `op` does for the items at these `places`, and returns the sum. It exists for LeapFrog and Langevin.
template <SimdLevel, class Rule> Tensor moveInLanes(const MoveGroups<Rule>& op, Items items, Span places);

} // namespace mdmini
