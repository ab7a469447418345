// Joins the frames and reports of all ranks.
#pragma once

#include "comm/ranks.h"
#include "engine/backend.h"

namespace mdmini {

/// Collective. On the root, returns the frame of the whole system, from every rank's frame of its `atoms`.
/// The other ranks get one without atoms.
Frame collectFrame(Ranks& ranks, Frame own, std::span<const int> atoms);

/// Collective. Returns the report of the whole system. Its sums are complete already, since the coupling needs them.
Report collectReport(Ranks& ranks, Report own);

} // namespace mdmini
