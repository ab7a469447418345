// The kernels of energy groups.
#include "forces/groups/group_energies.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(BookPairs);
MD_FOR_EACH_KERNEL(BookListedPairs);
MD_FOR_EACH_KERNEL(BookPerturbedPairs);

} // namespace mdmini::kernels
