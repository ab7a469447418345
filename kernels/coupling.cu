// This file compiles the GPU kernels of the operations for sums, coupling and copies.
#include "atoms/copies.h"
#include "integrate/flow.h"
#include "integrate/slow_forces.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(TotalSums);
MD_FOR_EACH_KERNEL(PrepareBox);
MD_FOR_EACH_KERNEL(SetBox);
MD_FOR_EACH_KERNEL(OpenStep);
MD_FOR_EACH_KERNEL(TakeMotion);
MD_FOR_EACH_KERNEL(CloseStep);
MD_FOR_EACH_KERNEL(AdvanceClock);

MD_SUM_KERNELS(SumMotion);
MD_SUM_KERNELS(SumConstraintError);
MD_SUM_KERNELS(MeasureForces);
MD_FOR_EACH_KERNEL(Rescale);
MD_FOR_EACH_KERNEL(CaptureFrame);
MD_FOR_EACH_KERNEL(FoldForces);
MD_FOR_EACH_KERNEL(SaveAtoms);
MD_FOR_EACH_KERNEL(RestoreAtoms);
MD_FOR_EACH_KERNEL(CopyWords);
MD_FOR_EACH_KERNEL(SaveWords);

MD_SUM_KERNELS(SumSpin);
MD_FOR_EACH_KERNEL(CorrectComMotion);
MD_FOR_EACH_KERNEL(ScaleVelocities);
MD_SUM_KERNELS(SumThermalMotion);
MD_SUM_KERNELS(SumFlow);
MD_FOR_EACH_KERNEL(EnterFlow);
MD_FOR_EACH_KERNEL(LeaveFlow);
MD_FOR_EACH_KERNEL(WrapInFlow);
MD_FOR_EACH_KERNEL(AddSlowForces);
MD_FOR_EACH_KERNEL(TakeWeightedForces);

} // namespace mdmini::kernels
