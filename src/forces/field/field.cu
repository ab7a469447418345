// The kernel of an applied electric field.
#include "forces/field/field.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(AddFieldForce);

} // namespace mdmini::kernels
