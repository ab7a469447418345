// The kernels that take atoms to PLUMED, and its forces back.
#include "forces/plumed/copies.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(plumed::CopyAtoms);
MD_FOR_EACH_KERNEL(plumed::AddBias);
MD_FOR_EACH_KERNEL(plumed::AddBiasVirial);

} // namespace mdmini::kernels
