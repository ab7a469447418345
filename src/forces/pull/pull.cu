// The kernels of the pull code.
#include "forces/pull/pull_coordinates.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(pull::SumGroups);
MD_FOR_EACH_KERNEL(pull::PlaceCylinders);
MD_FOR_EACH_KERNEL(pull::EvaluateCoordinates);
MD_FOR_EACH_KERNEL(pull::PushMembers);
MD_FOR_EACH_KERNEL(pull::SolveConstraints);
MD_FOR_EACH_KERNEL(pull::MoveMembers);

} // namespace mdmini::kernels
