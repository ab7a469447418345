// Turns what the CUDA runtime reports into causes and remedies.
#pragma once

#include "hardware/gpu_runtime.h"

namespace mdmini {

/// The reason why a GPU cannot be used, with the remedy.
struct GpuProblem {
    std::string text;
    bool isInBuild = false; // the GPU is there and free, and this program has no code for it
};

/// Returns the cause and the remedy for a survey that found no GPU.
std::string explainAbsence(const GpuSurvey& survey);
/// Returns the problem with a GPU, if it has one that shows without initialising it.
std::optional<GpuProblem> foreseeProblem(const GpuSurvey& survey, const GpuInfo& gpu);
/// Returns the problem behind a `status` with which the GPU failed to initialise.
GpuProblem explainFailure(const GpuSurvey& survey, const GpuInfo& gpu, const CudaStatus& status);

/// The device code that the driver has loaded on a GPU, and how long that took.
struct LoadedCode {
    std::optional<CodeTarget> target; // none if the program's targets are unknown, or do not explain the next two
    int virtualTarget, realTarget;
    int kernelCount;
    double seconds;

    std::string describe() const;
};

/// No call says whether the driver took SASS or compiled PTX: both give the same two targets. So this
/// applies the driver's rule to the program's targets, and checks the result against those two.
LoadedCode identifyLoadedCode(const GpuSurvey& survey, const GpuInfo& gpu, const GpuContext& context);

std::string describe(const GpuInfo& gpu);
/// Formats a CUDA version: 12040 gives "12.4".
std::string cudaVersionText(int version);
/// Formats a compute capability: 90 gives "9.0".
std::string capabilityText(int capability);

} // namespace mdmini
