// The kernels of perturbed forces.
#include "forces/perturbed/follow_lambda.h"
#include "forces/perturbed/perturbed_forces.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(FollowLambda);
MD_FOR_EACH_KERNEL(FindPerturbedPairs);
MD_FOR_EACH_KERNEL(AddPerturbedForces);

} // namespace mdmini::kernels
