// PME on a small mesh, from the density to the potential. Two kernels take the place of cuFFT's and the solver.
#pragma once

#include "device/global_sums.h"
#include "kernels/pme_view.h"

namespace mdmini::kernels {

/// Tells whether `solveSmallMesh` serves this mesh.
bool isSmallMesh(const PmePart& part);
/// It needs room in `PmeView::modes` for so many whole planes. The last few stay zero.
MD_HD int storedPlanes(IVec3 size) { return roundUp(size.x / 2 + 1, 4); }
/// Transforms, solves, transforms back, and clears the density. Null `sums` select the variant without energy and
/// virial. `sharesGpu` says that other simulations or domains run beside this one.
void solveSmallMesh(Queue queue, const PmeView& mesh, const GlobalSums* sums, bool sharesGpu);

} // namespace mdmini::kernels
