// The first stage of PME on a GPU, which spreads charges onto the mesh.
#pragma once

#include "kernels/pme_view.h"

namespace mdmini::kernels {

/// Gives each atom its brick as a key, and its index as a value. Atoms with nothing to spread come after the last
/// brick.
void keyBricks(Queue queue, const PmeView& mesh, unsigned* keys, int* atoms);
/// `followsSort` says that the kernels just before may be those that sort the atoms into bricks.
void spread(Queue queue, const PmeView& mesh, bool followsSort);

} // namespace mdmini::kernels
