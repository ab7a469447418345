#include "cpu/cpu_backend.h"

#include "cpu/cpu_forces.h"
#include "step/pipeline.h"

namespace mdmini {

std::unique_ptr<Backend> makeCpuBackend(const Model& model, const ListPlan& plan, int threads) {
    return std::make_unique<Pipeline<CpuDevice>>(model, plan, CpuDevice::Options{threads});
}

} // namespace mdmini
