// This file works out which planes of one axis of the mesh belong to a rank's patch; see forces/pme/patch.h.
#pragma once

#include <span>
#include <vector>

#include "base/vec.h"

namespace mdmini {

struct PatchPlanes {
    /// `crossings` is what MeasurePatch has noted, and `order` is the number of planes that an atom touches.
    PatchPlanes(std::span<const int> crossings, int order);

    std::vector<int> clearance; // for each plane; see Patch
    std::vector<int> touched;   // in ascending order
    Span homes{};               // see Patch
};

} // namespace mdmini
