// The kernels of the slab correction.
#include "forces/slab/slab.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_SUM_KERNELS(SumDipole);
MD_SUM_KERNELS(AddSlabForce);

} // namespace mdmini::kernels
