// The kernels for masses and constraint lengths that depend on lambda.
#include "integrate/perturbed_update.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(GrowMasses);
MD_FOR_EACH_KERNEL(GrowConstraints);
MD_SUM_KERNELS(SumKineticSlope);
MD_SUM_KERNELS(SumConstraintSlope);

} // namespace mdmini::kernels
