#include "hardware/gpu_diagnosis.h"

#include <fmt/format.h>

namespace mdmini {
namespace {

GpuProblem lackOfCode(const GpuSurvey& survey, const GpuInfo& gpu) {
    const CudaBuild& build = survey.build.value();
    if (survey.forcesJit && build.code.targetFor(gpu.capability, false))
        return {fmt::format("CUDA_FORCE_PTX_JIT is set, and this build has no PTX that it can run ({}); unset that, or "
                            "rebuild with -DCMAKE_CUDA_ARCHITECTURES={}",
                            build.code.listTargets(), gpu.capability),
                true};
    const bool toolkitTooNew = build.runtime >= 13000 && gpu.capability < 75;
    return {fmt::format("this build has no code that it can run ({}); rebuild with {}-DCMAKE_CUDA_ARCHITECTURES={}",
                        build.code.listTargets(), toolkitTooNew ? "CUDA 12 and " : "", gpu.capability),
            true};
}

} // namespace

std::string explainAbsence(const GpuSurvey& survey) {
    if (!survey.build)
        return "this mdmini was built without CUDA; install the CUDA toolkit (12.0 or later) and build again";
    if (survey.status.code == CudaStatus::StubLibrary)
        return "the toolkit's stub of libcuda was loaded, not the driver; take its stubs folder out of LD_LIBRARY_PATH";
    if (survey.driver == 0)
        return "no NVIDIA driver is installed; install one, move to a node with a GPU, or give a container access to "
               "it (docker --gpus all, apptainer --nv)";
    switch (survey.status.code) {
    case CudaStatus::OldDriver:
        return fmt::format("the NVIDIA driver supports CUDA {}, but this build needs {}; update the driver, or rebuild "
                           "with an older toolkit",
                           cudaVersionText(survey.driver), cudaVersionText(survey.build->runtime));
    case CudaStatus::DriverMismatch:
    case CudaStatus::CompatibilityMismatch:
        return "the NVIDIA driver's library and kernel module do not match; reboot if the driver was just updated, and "
               "take any cuda-compat folder out of LD_LIBRARY_PATH";
    case CudaStatus::Success:
    case CudaStatus::NoDevice:
        if (!survey.visibleDevices)
            return "the NVIDIA driver finds no GPU; check with nvidia-smi, or ask the queue for one (--gpus=1)";
        return fmt::format("CUDA_VISIBLE_DEVICES=\"{}\" leaves no GPU visible; unset it, or set it to a GPU that "
                           "nvidia-smi -L lists",
                           *survey.visibleDevices);
    default:
        return fmt::format("CUDA does not start: {} (error {}); check the driver with nvidia-smi", survey.status.text,
                           survey.status.code);
    }
}

std::optional<GpuProblem> foreseeProblem(const GpuSurvey& survey, const GpuInfo& gpu) {
    if (gpu.prohibited) return GpuProblem{"its compute mode prohibits all use; ask the administrator to change that"};
    const DeviceCode& code = survey.build.value().code;
    if (!code.targets.empty() && !code.targetFor(gpu.capability, survey.forcesJit)) return lackOfCode(survey, gpu);
    return {};
}

GpuProblem explainFailure(const GpuSurvey& survey, const GpuInfo& gpu, const CudaStatus& status) {
    const auto needsSass = [&](std::string_view cause) {
        return GpuProblem{fmt::format("{}, or rebuild with -DCMAKE_CUDA_ARCHITECTURES={}", cause, gpu.capability),
                          true};
    };
    switch (status.code) {
    case CudaStatus::Busy:
        return {
            "it is busy with another process, and in exclusive mode; wait for that, or choose another with -gpu_id"};
    case CudaStatus::OutOfMemory:
        return {"other processes have filled its memory; stop them, or choose another with -gpu_id"};
    case CudaStatus::NoKernel:
    case CudaStatus::NoImage: return lackOfCode(survey, gpu);
    case CudaStatus::PtxTooNew:
        return needsSass(fmt::format("the driver supports CUDA {} and cannot compile the PTX of CUDA {}; update it",
                                     cudaVersionText(survey.driver), survey.build.value().toolkit));
    case CudaStatus::JitDisabled:
        return needsSass("it needs PTX compiled, which CUDA_DISABLE_PTX_JIT forbids; unset that");
    case CudaStatus::NoJitCompiler:
        return needsSass("the driver lacks its PTX compiler; install libnvidia-ptxjitcompiler");
    case CudaStatus::JitFailed: return needsSass("the driver failed to compile this build's PTX; update it");
    default: return {fmt::format("{} (CUDA error {}); check it with nvidia-smi", status.text, status.code)};
    }
}

LoadedCode identifyLoadedCode(const GpuSurvey& survey, const GpuInfo& gpu, const GpuContext& context) {
    std::optional<CodeTarget> target = survey.build.value().code.targetFor(gpu.capability, survey.forcesJit);
    if (target && target->capability != (target->kind == CodeKind::Sass ? context.realTarget : context.virtualTarget))
        target.reset();
    return {target, context.virtualTarget, context.realTarget, context.kernelCount, context.loadSeconds};
}

std::string LoadedCode::describe() const {
    std::string origin = fmt::format("sm_{} code of unknown origin, made from compute_{}", realTarget, virtualTarget);
    if (target && target->kind == CodeKind::Sass) origin = "native SASS " + target->name();
    else if (target) origin = fmt::format("JIT from PTX {} to sm_{}", target->name(), realTarget);
    return fmt::format("{}, {} kernels in {:.2f} s", origin, kernelCount, seconds);
}

std::string describe(const GpuInfo& gpu) {
    return fmt::format("GPU {} ({}, compute capability {}, {} MiB)", gpu.id, gpu.name, capabilityText(gpu.capability),
                       gpu.memoryBytes >> 20U);
}

std::string cudaVersionText(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }
std::string capabilityText(int capability) { return fmt::format("{}.{}", capability / 10, capability % 10); }

} // namespace mdmini
