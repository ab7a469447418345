// The last stage of PME on a GPU, which gathers the atoms' forces from the mesh.
#pragma once

#include "kernels/pme_view.h"

namespace mdmini::kernels {

void gather(Queue queue, const PmeView& mesh);

} // namespace mdmini::kernels
