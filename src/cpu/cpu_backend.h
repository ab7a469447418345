#pragma once

#include <memory>

#include "step/backend.h"
#include "system/list_plan.h"
#include "system/model.h"

namespace mdmini {

/// Measured on dhfr with AVX2.
constexpr ListCosts cpuListCosts{2.5, 0.6, 0};

/// The model must outlive the back end.
std::unique_ptr<Backend> makeCpuBackend(const Model& model, const ListPlan& plan, int threads);

} // namespace mdmini
