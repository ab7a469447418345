// The first stage of PME on a GPU, which spreads charges onto the mesh.
#pragma once

#include "device/bins.h"
#include "kernels/pme_view.h"

namespace mdmini::kernels {

/// Enters each atom with its brick as the key. Atoms with nothing to spread are left out.
void keyBricks(Queue queue, const PmeView& mesh, const Bins& bins);
/// `followsSort` says that the kernels just before may be those that sort the atoms into bricks.
void spread(Queue queue, const PmeView& mesh, bool followsSort);

} // namespace mdmini::kernels
