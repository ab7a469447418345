// The kernels of the walls.
#include "forces/walls/walls.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_SUM_KERNELS(AddWallForces);

} // namespace mdmini::kernels
