// The kernels of free-energy runs.
#include "forces/perturbed/follow_lambda.h"
#include "forces/perturbed/perturbed_forces.h"
#include "integrate/perturbed_update.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(FollowLambda);
MD_FOR_EACH_KERNEL(FindPerturbedPairs);
MD_FOR_EACH_KERNEL(AddPerturbedForces);
MD_FOR_EACH_KERNEL(GrowMasses);
MD_FOR_EACH_KERNEL(GrowConstraints);
MD_SUM_KERNELS(SumKineticSlope);
MD_SUM_KERNELS(SumConstraintSlope);

} // namespace mdmini::kernels
