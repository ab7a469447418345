// What goes wrong only on a real GPU.
#include "device/gpu/gpu_device.h"
#include "kernels/pair_prune.h"
#include "support/backends.h"
#include "support/systems.h"

namespace mdmini {
namespace {

using Failures = OnBackend;
INSTANTIATE_TEST_SUITE_P(On, Failures, testing::Values(Processor::Gpu), backendName);

TEST_P(Failures, ALaunchThatFailsNamesItsKernel) {
    GpuDevice device({.gpu = 0});
    EXPECT_TRUE(failsWith("failed to start pruneClusters",
                          [&] { kernels::prune(device.queue(), {}, {}, {}, true); })); // no blocks
}

// Tuning tries meshes with up to 1.7 times as many points, which do not fit into what is left.
TEST_P(Failures, TuningGivesWayWhenMemoryIsShort) {
    RunInput input = idealGas(100, 30, 300);
    usePme(input.parameters, {512, 512, 512}, 4, 1e-5);
    const Model model(input);
    const ForceTerms forces(model, {});
    const auto freeBytes = [] {
        std::size_t free = 0, total = 0;
        check(cudaMemGetInfo(&free, &total), "reporting its memory");
        return free;
    };
    std::size_t left = 0;
    {
        const auto untuned = makeGpuBackend({model, forces, planStoredLists(model)}, {.gpu = 0});
        left = freeBytes();
    }
    GpuMemory memory(0);
    const DeviceArray<std::byte> others(memory, "other programs' data", left - (std::size_t{200} << 20U));
    const auto tuned = makeGpuBackend({model, forces, planStoredLists(model)}, {.gpu = 0, .tunePme = true});
    EXPECT_TRUE(hasPhrase(tuned->describe().at(1), "512 x 512 x 512"));
}

} // namespace
} // namespace mdmini
