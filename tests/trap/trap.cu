// The trap's kernels.
#include "kernels/operations.cuh"
#include "trap/trap.h"

namespace mdmini::kernels {

MD_SUM_KERNELS(SumPositions);
MD_SUM_KERNELS(AddTrapForce);
MD_FOR_EACH_KERNEL(CountStep);

} // namespace mdmini::kernels
