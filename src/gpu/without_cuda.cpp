// Stands in for gpu_backend.cpp where there is no CUDA toolkit.
#include "gpu/gpu_backend.h"
#include "system/error.h"

namespace mdmini {
namespace {

constexpr const char* reason =
    "this mdmini was built without CUDA; install the CUDA toolkit (12.0 or later) and build again";

} // namespace

GpuSurvey surveyGpus() { return {{}, reason}; }
std::string probeGpu(const GpuInfo& /*gpu*/) { return reason; }
std::string describeGpuSupport() { return "none"; }

std::unique_ptr<Backend> makeGpuBackend(const Model& /*model*/, const ListPlan& /*plan*/, const GpuOptions& /*options*/,
                                        const Decomposition* /*decomposition*/) {
    throw Error("Cannot use a GPU: {}.", reason);
}

} // namespace mdmini
