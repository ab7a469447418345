// This file implements GpuRuntime with CUDA, and makes the calls to the profilers.
#include <cstdlib>
#include <fstream>

#include <cuda_profiler_api.h>
#include <cufft.h>
#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include "build_settings.h"
#include "device/gpu/gpu_memory.h"
#include "device/timings.h"
#include "hardware/gpu_runtime.h"
#include "hardware/profiler.h"
#include "kernels/sort.h"

namespace mdmini {
namespace {

/// Describes an error and clears it, since it must not be blamed on a later call.
CudaStatus statusOf(cudaError_t error) {
    cudaGetLastError();
    return {error, cudaGetErrorString(error)};
}

/// Returns the version of the library that was loaded.
std::string cufftVersion() {
    std::array<int, 3> parts{};
    for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL})
        cufftGetProperty(part, &parts.at(part));
    return fmt::format("{}", fmt::join(parts, "."));
}

GpuInfo describeDevice(int id) {
    cudaDeviceProp p{};
    int mode = cudaComputeModeDefault;
    check(cudaGetDeviceProperties(&p, id), "describing itself");
    check(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, id), "describing itself");
    std::string uuid = "GPU";
    for (int k = 0; k < 16; ++k)
        uuid += fmt::format("{}{:02x}", k == 0 || (k >= 4 && k <= 10 && k % 2 == 0) ? "-" : "",
                            static_cast<unsigned char>(p.uuid.bytes[k]));
    return {id,
            static_cast<const char*>(p.name),
            10 * p.major + p.minor,
            p.totalGlobalMem,
            fmt::format("{:04x}:{:02x}:{:02x}.0", p.pciDomainID, p.pciBusID, p.pciDeviceID),
            uuid,
            mode == cudaComputeModeProhibited};
}

/// A CudaContext makes a GPU current and loads every kernel onto it. `status` says whether that worked.
class CudaContext final : public GpuContext {
public:
    CudaContext(int id, const DeviceCode& code) {
        cudaError_t error = cudaSetDevice(id);
        isCurrent_ = error == cudaSuccess;
        // The default stack, 1 kB for every thread, takes 264 MiB of an H100. The driver grows a smaller one for the
        // kernels that need more, but cannot tell how much for code that makes real calls.
        if (isCurrent_ && code.debugInfo != DebugInfo::Full && !code.relocatable)
            cudaDeviceSetLimit(cudaLimitStackSize, 48);
        const Stopwatch watch;
        // CUDA loads a kernel when it is first used, so a failure to compile one could come days into a run.
        for (const kernels::Kernel& kernel : kernels::catalogue()) {
            cudaFuncAttributes attributes{};
            if (error == cudaSuccess) error = cudaFuncGetAttributes(&attributes, kernel.address);
            virtualTarget = attributes.ptxVersion;
            realTarget = attributes.binaryVersion;
            ++kernelCount;
        }
        if (error == cudaSuccess) loadCubKernels(id);
        loadSeconds = watch.seconds();
        status = statusOf(error);
    }

    /// The context of a GPU that was used stays until the process ends, since MPI may hold CUDA resources until then.
    ~CudaContext() override {
        if (isCurrent_ && status.code != CudaStatus::Success) cudaDeviceReset();
    }
    CudaContext(const CudaContext&) = delete;
    CudaContext& operator=(const CudaContext&) = delete;

private:
    /// Loads CUB's kernels by running them, since CUB keeps them to itself.
    static void loadCubKernels(int gpu) {
        GpuMemory memory(gpu);
        const DeviceArray<int> values(memory, "trial values", 2);
        constexpr std::string_view doing = "loading CUB's kernels";
        std::size_t bytes = 0;
        check(kernels::sumBefore({}, values.data(), values.data(), 2, nullptr, bytes), doing);
        const DeviceArray<std::byte> scratch(memory, "scratch of a prefix sum", bytes);
        check(kernels::sumBefore({}, values.data(), values.data(), 2, scratch.data(), bytes), doing);
        check(cudaDeviceSynchronize(), doing);
    }

    bool isCurrent_;
};

class CudaRuntime final : public GpuRuntime {
public:
    std::optional<CudaBuild> build() const override {
        int runtime = 0;
        if (cudaRuntimeGetVersion(&runtime) != cudaSuccess) runtime = CUDART_VERSION;
        cudaGetLastError();
        return CudaBuild{MDMINI_CUDA_TOOLKIT, MDMINI_CUDA_FLAGS, cufftVersion(), runtime, code_};
    }

    GpuSurvey survey() const override {
        GpuSurvey found;
        found.build = build();
        cudaDriverGetVersion(&found.driver);
        std::ifstream("/sys/module/nvidia/version") >> found.driverRelease;
        if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) found.visibleDevices = visible;
        const char* forcesJit = std::getenv("CUDA_FORCE_PTX_JIT");
        found.forcesJit = forcesJit != nullptr && std::strtol(forcesJit, nullptr, 10) != 0;
        int count = 0;
        found.status = statusOf(cudaGetDeviceCount(&count));
        for (int id = 0; found.status.code == CudaStatus::Success && id < count; ++id)
            found.gpus.push_back(describeDevice(id));
        return found;
    }

    std::unique_ptr<GpuContext> open(int id) const override { return std::make_unique<CudaContext>(id, code_); }

private:
    DeviceCode code_ = findDeviceCode(kernels::catalogue().front().address);
};

} // namespace

const GpuRuntime& gpuRuntime() {
    static const CudaRuntime runtime;
    return runtime;
}

void ProfilerRange::push(const char* name) { nvtxRangePushA(name); }
void ProfilerRange::pop() { nvtxRangePop(); }
void ProfilerCapture::start() { cudaProfilerStart(); }
void ProfilerCapture::stop() { cudaProfilerStop(); }

} // namespace mdmini
