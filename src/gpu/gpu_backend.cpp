#include "gpu/gpu_backend.h"

#include <cstdlib>

#include "domain/domain_pipeline.h"
#include "gpu/gpu_mesh.h"
#include "gpu/gpu_short_range.h"
#include "gpu/gpu_transport.h"

namespace mdmini {
namespace {

std::string versionText(int number) { return fmt::format("{}.{}", number / 1000, number % 1000 / 10); }

std::string explainAbsence(cudaError_t status) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0) return "no NVIDIA driver is installed";
    if (status == cudaErrorInsufficientDriver)
        return fmt::format("the NVIDIA driver supports CUDA {}, but this build needs {}; update the driver, or rebuild "
                           "with an older toolkit",
                           versionText(driver), versionText(CUDART_VERSION));
    if (status != cudaSuccess && status != cudaErrorNoDevice)
        return fmt::format("CUDA does not start: {}", cudaGetErrorString(status));
    if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES"))
        return fmt::format("CUDA_VISIBLE_DEVICES=\"{}\" leaves no GPU visible", visible);
    return "the NVIDIA driver finds no GPU";
}

} // namespace

GpuSurvey surveyGpus() {
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess || count == 0)
        return {{}, explainAbsence(status)};
    GpuSurvey survey;
    for (int id = 0; id < count; ++id) {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, id), "describing itself");
        survey.gpus.push_back({id, static_cast<const char*>(properties.name), properties.major, properties.minor,
                               properties.totalGlobalMem});
    }
    return survey;
}

std::string probeGpu(const GpuInfo& gpu) {
    cudaError_t status = cudaSetDevice(gpu.id);
    if (status == cudaSuccess) status = kernels::probeDeviceCode();
    cudaGetLastError(); // a failure here must not be blamed on a later call
    if (status == cudaSuccess) return "";
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction ||
        status == cudaErrorUnsupportedPtxVersion)
        return fmt::format("this build has no code that it can run; rebuild with -DCMAKE_CUDA_ARCHITECTURES={}{}",
                           gpu.major, gpu.minor);
    return cudaGetErrorString(status);
}

std::string describeGpuSupport() {
    return fmt::format("CUDA {}, for architectures {}", versionText(CUDART_VERSION), MDMINI_CUDA_ARCHITECTURES);
}

std::unique_ptr<Backend> makeGpuBackend(const Model& model, const ListPlan& plan, const GpuOptions& options,
                                        const Decomposition* decomposition) {
    return makePipeline<GpuDevice>(model, plan, options, decomposition);
}

} // namespace mdmini
