#include "gpu/gpu_backend.h"

#include "domain/domain_pipeline.h"
#include "gpu/gpu_mesh.h"
#include "gpu/gpu_short_range.h"
#include "gpu/gpu_transport.h"

namespace mdmini {

std::unique_ptr<Backend> makeGpuBackend(const Model& model, const ListPlan& plan, const GpuOptions& options,
                                        const Decomposition* decomposition) {
    return makePipeline<GpuDevice>(model, plan, options, decomposition);
}

} // namespace mdmini
