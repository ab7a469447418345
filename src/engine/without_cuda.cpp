// Stands in for all GPU code where there is no CUDA toolkit.
#include "base/error.h"
#include "engine/backend.h"
#include "hardware/gpu_diagnosis.h"
#include "hardware/profiler.h"

namespace mdmini {
namespace {

[[noreturn]] void refuseGpu() { throw Error("Cannot use a GPU: {}.", explainAbsence({})); }

class NoRuntime final : public GpuRuntime {
public:
    std::optional<CudaBuild> build() const override { return {}; }
    GpuSurvey survey() const override { return {}; }
    std::unique_ptr<GpuContext> open(int /*id*/) const override { refuseGpu(); }
};

} // namespace

const GpuRuntime& gpuRuntime() {
    static const NoRuntime runtime;
    return runtime;
}

std::unique_ptr<Backend> makeGpuBackend(const BackendJob& /*job*/, const DeviceOptions& /*options*/) { refuseGpu(); }

void ProfilerRange::push(const char* /*name*/) {}
void ProfilerRange::pop() {}
void ProfilerCapture::start() {}
void ProfilerCapture::stop() {}

} // namespace mdmini
