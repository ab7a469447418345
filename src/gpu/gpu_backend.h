// All that the rest of the program knows of CUDA. A build without CUDA has these functions too.
#pragma once

#include <memory>

#include "hardware/gpu_selection.h"
#include "step/backend.h"
#include "system/list_plan.h"
#include "system/model.h"

namespace mdmini {

struct Decomposition;

struct GpuOptions {
    int id;
    bool tuneMesh;
};

/// Measured on an H100.
constexpr ListCosts gpuListCosts{2.2, 0.33, 1e7};

GpuSurvey surveyGpus();
/// Empty if kernels run on that device; otherwise why they do not, and what to do.
std::string probeGpu(const GpuInfo& gpu);
/// The toolkit and the targets that the program was built with.
std::string describeGpuSupport();

/// `decomposition` is null for a single rank. It and the model must outlive the back end.
std::unique_ptr<Backend> makeGpuBackend(const Model& model, const ListPlan& plan, const GpuOptions& options,
                                        const Decomposition* decomposition = nullptr);

} // namespace mdmini
