// This file compiles the GPU kernels that move atoms and virtual sites; see integrate/update.h and integrate/sites.h.
#include "integrate/update.h"

#include "integrate/sites.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

#define MD_MOVE_KERNELS(Rule, KERNELS) \
    KERNELS(MoveGroups<Rule>);         \
    MD_TEAM_KERNEL(SolveNetworks<Rule>)

MD_MOVE_KERNELS(LeapFrog, MD_SUM_KERNELS);
MD_MOVE_KERNELS(Langevin, MD_SUM_KERNELS);
MD_MOVE_KERNELS(ProjectForce, MD_SUM_KERNELS);
MD_MOVE_KERNELS(HalfKick, MD_FOR_EACH_KERNEL);
MD_MOVE_KERNELS(Retrace, MD_FOR_EACH_KERNEL);
MD_MOVE_KERNELS(Displace, MD_FOR_EACH_KERNEL);

MD_FOR_EACH_KERNEL(PlaceSites);
MD_SUM_KERNELS(ShareSiteForces);

} // namespace mdmini::kernels
