// Turns what the CUDA runtime reports into causes and remedies.
#pragma once

#include "hardware/gpu_runtime.h"

namespace mdmini {

struct GpuProblem {
    std::string text;
    bool isInBuild = false; // the GPU is there and free, and this program has no code for it
};

/// For a survey without GPUs.
std::string explainAbsence(const GpuSurvey& survey);
/// What can be told without initialising the GPU.
std::optional<GpuProblem> foreseeProblem(const GpuSurvey& survey, const GpuInfo& gpu);
GpuProblem explainFailure(const GpuSurvey& survey, const GpuInfo& gpu, const CudaStatus& status);

struct LoadedCode {
    std::optional<CodeTarget> target; // none if the program's targets are unknown
    int virtualTarget, realTarget;
    int kernelCount;
    double seconds;

    std::string describe() const;
};

/// No call says whether the driver took SASS or compiled PTX: both give the same two targets. So this
/// applies the driver's rule to the program's targets, and checks the result against those two.
LoadedCode identifyLoadedCode(const GpuSurvey& survey, const GpuInfo& gpu, const GpuContext& context);

std::string describe(const GpuInfo& gpu);
/// 12040 gives "12.4".
std::string cudaVersionText(int version);
/// 90 gives "9.0".
std::string capabilityText(int capability);

} // namespace mdmini
