// This file compiles the GPU kernels of the operations in atoms/transfers.h, which pack what travels between ranks.
#include "atoms/transfers.h"

#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(PackPositions);
MD_FOR_EACH_KERNEL(UnpackHalo);
MD_FOR_EACH_KERNEL(AddReturnedForces);
MD_FOR_EACH_KERNEL(ClearForces);
MD_FOR_EACH_KERNEL(ReorderModes);
MD_FOR_EACH_KERNEL(MeasureTravel);

} // namespace mdmini::kernels
