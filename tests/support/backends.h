// One suite for both back ends.
#pragma once

#include <optional>

#include <gtest/gtest.h>

#include "engine/backend.h"
#include "forces/pme/ewald_choice.h"
#include "hardware/gpu_selection.h"
#include "model/list_plan.h"

namespace mdmini {

/// Everything that a run sent to the host.
struct History final : Observer {
    void onFrame(Frame frame) override { frames.push_back(std::move(frame)); }
    void onReport(std::int64_t /*step*/, const Report& report) override { reports.push_back(report); }

    std::vector<Frame> frames;
    std::vector<Report> reports;
    int listOverflows = 0;
};

/// Skips its tests on the GPU where there is none.
class OnBackend : public testing::TestWithParam<Processor> {
protected:
    void SetUp() override;

    static std::optional<int> gpu() { return GetParam() == Processor::Gpu ? std::optional(0) : std::nullopt; }

    /// Runs the input's steps, with the lists that it would get unless a `plan` is given.
    static History simulate(RunInput input, const std::optional<ListPlan>& plan = {}, const EwaldChoice& ewald = {});
    /// Step 0 alone, with a frame of positions and forces.
    static History evaluate(RunInput input, const EwaldChoice& ewald = {});
};

std::string backendName(const testing::TestParamInfo<Processor>& processor);

} // namespace mdmini

#define RUN_ON_BOTH_BACKENDS(Suite) \
    INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values(Processor::Cpu, Processor::Gpu), backendName)
