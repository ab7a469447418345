#include "engine/cpu_backend.h"

#include "engine/domain_pipeline.h"
#include "forces/cpu_short_range.h"
#include "forces/pme/cpu_pme.h"

namespace mdmini {

std::unique_ptr<Backend> makeCpuBackend(const Model& model, const ListPlan& plan, const CpuOptions& options,
                                        const Decomposition* decomposition) {
    return makePipeline<CpuDevice>(model, plan, options, decomposition);
}

} // namespace mdmini
