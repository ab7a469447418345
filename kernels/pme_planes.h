// The Fourier transforms of a small PME mesh along y and z. They take the place of cuFFT's four kernels.
#pragma once

#include "kernels/pme_view.h"

namespace mdmini::kernels {

/// Tells whether the two calls below serve this mesh. The solver then transforms along x.
bool transformsPlanes(const PmePart& part);
void transformPlanesForward(Queue queue, const PmeView& mesh);
void transformPlanesBack(Queue queue, const PmeView& mesh);

} // namespace mdmini::kernels
