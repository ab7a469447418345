#pragma once

#include <memory>

#include "engine/backend.h"
#include "model/list_plan.h"
#include "model/model.h"

namespace mdmini {

struct Decomposition;

struct CpuOptions {
    int threads;
    bool reproducible = false;
};

/// Measured on a solvated protein with AVX2: the mean of a Zen 3 and an Ice Lake.
constexpr ListCosts cpuListCosts{3.4, 0.4, 0};

/// `decomposition` is null for a single rank. It and the model must outlive the back end.
std::unique_ptr<Backend> makeCpuBackend(const Model& model, const ListPlan& plan, const CpuOptions& options,
                                        const Decomposition* decomposition = nullptr);

} // namespace mdmini
