#include "cpu/cpu_backend.h"

#include "cpu/cpu_mesh.h"
#include "cpu/cpu_short_range.h"
#include "domain/domain_pipeline.h"

namespace mdmini {

std::unique_ptr<Backend> makeCpuBackend(const Model& model, const ListPlan& plan, const CpuOptions& options,
                                        const Decomposition* decomposition) {
    return makePipeline<CpuDevice>(model, plan, options, decomposition);
}

} // namespace mdmini
