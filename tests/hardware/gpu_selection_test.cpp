#include "hardware/gpu_selection.h"

#include "support/expect.h"

namespace mdmini {
namespace {

constexpr CodeTarget sass80{CodeKind::Sass, 80}, sass90{CodeKind::Sass, 90}, ptx80{CodeKind::Ptx, 80},
    ptx90{CodeKind::Ptx, 90};

/// A node with an old GPU and two new ones, and a build for the new ones.
struct MadeUpRuntime final : GpuRuntime {
    struct Context final : GpuContext {
        std::shared_ptr<int> token;
    };

    std::optional<CudaBuild> build() const override { return found.build; }
    GpuSurvey survey() const override { return found; }
    std::unique_ptr<GpuContext> open(int id) const override {
        auto context = std::make_unique<Context>();
        context->token = token;
        context->status = {failures.contains(id) ? failures.at(id) : 0, "made up"};
        context->virtualTarget = virtualTarget;
        context->realTarget = 90;
        return context;
    }

    GpuChoice choose(const GpuRequest& request = {}) const {
        return chooseGpu(*this, found, request, [](const auto& /*gpus*/) { return 0; });
    }
    long openContexts() const { return token.use_count() - 1; }

    GpuSurvey found{
        CudaBuild{"13.0.88", "", "", 13000, {"mdmini", {sass90, ptx90}}},
        13000,
        "580",
        {},
        {},
        false,
        {{0, "Old", 61, 1 << 30, "", "a"}, {1, "New", 90, 1 << 30, "", "b"}, {2, "New", 90, 1 << 30, "", "c"}}};
    std::map<int, int> failures;
    int virtualTarget = 90;
    std::shared_ptr<int> token = std::make_shared<int>();
};

GpuRequest named(std::vector<int> ids) { return {.ids = std::move(ids), .source = "-gpu_id"}; }

TEST(GpuSelection, IdsAreDigitsOrNumbersWithCommas) {
    EXPECT_EQ(parseGpuIds("01", ""), (std::vector{0, 1}));
    EXPECT_EQ(parseGpuIds("12,3", ""), (std::vector{12, 3}));
    EXPECT_EQ(parseGpuIds("12,", ""), (std::vector{12}));
    for (const char* text : {"", "a", "0,,1", "0 1", "-1"})
        EXPECT_TRUE(failsWith("not a list of GPUs", [&] { parseGpuIds(text, ""); })) << text;
}

TEST(GpuSelection, TasksAreOneOrTwoForEachRank) {
    const GpuRequest tasks{.ids = {0, 0, 1, 2}, .idsAreTasks = true, .source = "-gputasks"};
    EXPECT_EQ(requestOfRank(tasks, 3, 4).ids, std::vector{2});
    EXPECT_EQ(requestOfRank(tasks, 1, 2).ids, std::vector{1});
    EXPECT_TRUE(failsWith("has 4 ids, but this node has 3 ranks", [&] { requestOfRank(tasks, 0, 3); }));
}

TEST(GpuSelection, PassesOverUnusableGpusSaysWhyAndReleasesAll) {
    MadeUpRuntime runtime;
    runtime.failures[1] = CudaStatus::Busy;
    {
        const GpuChoice choice = runtime.choose();
        EXPECT_EQ(choice.gpu.value().id, 2);
        EXPECT_TRUE(hasPhrase(choice.notes.at(0), "rebuild with CUDA 12 and -DCMAKE_CUDA_ARCHITECTURES=61"));
        EXPECT_TRUE(hasPhrase(choice.notes.at(1), "busy"));
        EXPECT_EQ(runtime.openContexts(), 1);
    }
    EXPECT_EQ(runtime.openContexts(), 0);
}

TEST(GpuSelection, EachKindOfAbsenceHasItsOwnCauseAndRemedy) {
    struct Case {
        int driver, status;
        std::optional<std::string> visible;
        const char* phrase;
    };
    for (const Case& c : {Case{0, CudaStatus::OldDriver, {}, "no NVIDIA driver is installed; install"},
                          {12020, CudaStatus::OldDriver, {}, "supports CUDA 12.2, but this build needs 13.0; update"},
                          {13000, CudaStatus::NoDevice, {}, "finds no GPU; check"},
                          {13000, CudaStatus::NoDevice, "", "CUDA_VISIBLE_DEVICES=\"\" leaves no GPU visible; unset"},
                          {0, CudaStatus::StubLibrary, {}, "stubs folder"},
                          {13000, CudaStatus::DriverMismatch, {}, "do not match; reboot"}}) {
        MadeUpRuntime runtime;
        runtime.found = {runtime.build(), c.driver, "", {c.status, ""}, c.visible, false, {}};
        const GpuChoice choice = runtime.choose();
        EXPECT_FALSE(choice.gpu);
        EXPECT_TRUE(hasPhrase(choice.notes.at(0), "Using the CPU, because"));
        EXPECT_TRUE(hasPhrase(choice.notes.at(0), c.phrase));
        EXPECT_TRUE(failsWith(c.phrase, [&] { runtime.choose(named({0})); }));
    }
}

TEST(GpuSelection, ABuildWithoutUsableCodeStopsARunButNotAReport) {
    MadeUpRuntime runtime;
    runtime.found.build->code.targets = {sass80};
    EXPECT_TRUE(failsWith("capability 9.0, 1024 MiB) is unusable: this build has no code that it can run (SASS sm_80; "
                          "no PTX); rebuild with -DCMAKE_CUDA_ARCHITECTURES=90",
                          [&] { runtime.choose(); }));
    EXPECT_EQ(runtime.choose({Processor::Auto, {}, false, "", true}).problems.size(), 3U);

    runtime.found.build->code.targets = {sass90};
    runtime.found.forcesJit = true;
    EXPECT_TRUE(failsWith("CUDA_FORCE_PTX_JIT is set", [&] { runtime.choose(); }));

    runtime.found.build->code.targets = {ptx80};
    runtime.found.driver = 12040;
    runtime.failures = {{1, CudaStatus::PtxTooNew}, {2, CudaStatus::PtxTooNew}};
    EXPECT_TRUE(failsWith("supports CUDA 12.4 and cannot compile the PTX of CUDA 13.0.88", [&] { runtime.choose(); }));
}

TEST(GpuSelection, AnIdIsCheckedAgainstTheVisibleGpus) {
    MadeUpRuntime runtime;
    EXPECT_TRUE(failsWith("-gpu_id asks for a GPU, but GPU 0 (Old", [&] { runtime.choose(named({0})); }));
    runtime.found.visibleDevices = "2";
    runtime.found.gpus = {{0, "New", 90, 1 << 30, "", "c"}};
    for (const char* phrase : {"names GPU 2", "GPU 0 (New", "CUDA_VISIBLE_DEVICES=\"2\"", "Try -gpu_id 0"})
        EXPECT_TRUE(failsWith(phrase, [&] { runtime.choose(named({2})); }));
}

TEST(GpuSelection, TellsSassFromJit) {
    MadeUpRuntime runtime;
    const auto loaded = [&] { return runtime.choose().loaded.value().describe(); };
    EXPECT_TRUE(hasPhrase(loaded(), "native SASS sm_90"));
    runtime.found.forcesJit = true;
    EXPECT_TRUE(hasPhrase(loaded(), "JIT from PTX compute_90 to sm_90"));
    runtime.found.forcesJit = false;
    runtime.found.build->code.targets = {sass80, ptx80};
    EXPECT_TRUE(hasPhrase(loaded(), "unknown origin")); // the driver contradicts the rule
    runtime.virtualTarget = 80;
    EXPECT_TRUE(hasPhrase(loaded(), "JIT from PTX compute_80 to sm_90"));
}

} // namespace
} // namespace mdmini
