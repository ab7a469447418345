// The kernels of distance restraints.
#include "forces/disre/disre.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(disre::AgeAverages);
MD_SUM_KERNELS(disre::Restrain);

} // namespace mdmini::kernels
