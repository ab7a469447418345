#include "hardware/gpu_selection.h"

#include "support/expect.h"

namespace mdmini {
namespace {

GpuSurvey oldAndNewGpu() { return {{{0, "Old", 5, 0, 1 << 30}, {1, "New", 9, 0, 1 << 30}}, ""}; }
std::string probeMadeUpGpu(const GpuInfo& gpu) { return gpu.major < 7 ? "it is too old" : ""; }

TEST(GpuSelection, IdsAreDigitsOrNumbersWithCommas) {
    EXPECT_EQ(parseGpuIds("01"), (std::vector{0, 1}));
    EXPECT_EQ(parseGpuIds("12,3"), (std::vector{12, 3}));
    EXPECT_EQ(parseGpuIds("12,"), (std::vector{12}));
    for (const char* text : {"", "a", "0,,1", "0 1", "-1"})
        EXPECT_TRUE(failsWith("not a list of GPUs", [&] { parseGpuIds(text); })) << text;
}

TEST(GpuSelection, TakesTheFirstUsableGpuAndSaysWhyNotAnother) {
    const GpuChoice choice = chooseGpu(false, {}, oldAndNewGpu(), probeMadeUpGpu);
    EXPECT_EQ(choice.gpu.value().id, 1);
    EXPECT_NE(choice.notes.at(0).find("it is too old"), std::string::npos);
}

TEST(GpuSelection, GpusAreDealtOutToRanksInOrder) {
    const auto dealt = [](const std::vector<int>& ids, int ranks) {
        std::string chosen;
        for (int rank = 0; rank < ranks; ++rank)
            chosen += std::to_string(
                chooseGpu(true, ids, oldAndNewGpu(), [](const GpuInfo&) { return ""; }, {rank, ranks}).gpu.value().id);
        return chosen;
    };
    EXPECT_EQ(dealt({}, 4), "0011");
    EXPECT_EQ(dealt({1, 0}, 5), "11100");
    EXPECT_EQ(dealt({0, 1, 1, 0}, 4), "0110");
}

TEST(GpuSelection, FallsBackOnTheCpuOnlyIfNoGpuWasAskedFor) {
    const GpuSurvey none{{}, "there is no driver"};
    const GpuChoice choice = chooseGpu(false, {}, none, probeMadeUpGpu);
    EXPECT_FALSE(choice.gpu);
    EXPECT_EQ(choice.notes, std::vector<std::string>{"Using the CPU, because there is no driver."});
    EXPECT_TRUE(failsWith("-nb gpu asks for a GPU, but there is no driver",
                          [&] { chooseGpu(true, {}, none, probeMadeUpGpu); }));
    EXPECT_TRUE(failsWith("-gpu_id asks for a GPU", [&] { chooseGpu(false, {0}, none, probeMadeUpGpu); }));
    EXPECT_TRUE(failsWith("it is too old", [] { chooseGpu(false, {0}, oldAndNewGpu(), probeMadeUpGpu); }));
    EXPECT_TRUE(failsWith("GPU 1 (New", [] { chooseGpu(false, {2}, oldAndNewGpu(), probeMadeUpGpu); }));
}

} // namespace
} // namespace mdmini
