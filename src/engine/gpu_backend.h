// All that the rest of the program knows of CUDA. A build without CUDA has these functions too.
#pragma once

#include <memory>

#include "engine/backend.h"
#include "hardware/gpu_runtime.h"
#include "model/list_plan.h"
#include "model/model.h"

namespace mdmini {

struct Decomposition;

struct GpuOptions {
    int id;
    bool tunePme = false;
    bool reproducible = false;
    bool graphs = true;
    bool timesKernels = false; // each by its name, one at a time and without graphs
};

/// Measured on an H100.
constexpr ListCosts gpuListCosts{2.2, 0.33, 1e7};

const GpuRuntime& gpuRuntime();

/// `decomposition` is null for a single rank. It and the model must outlive the back end.
std::unique_ptr<Backend> makeGpuBackend(const Model& model, const ListPlan& plan, const GpuOptions& options,
                                        const Decomposition* decomposition = nullptr);

} // namespace mdmini
