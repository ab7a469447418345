// The kernel that shares positions among ranks.
#include "forces/shared_positions.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(SharePositions);

} // namespace mdmini::kernels
