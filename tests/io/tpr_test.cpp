#include "io/tpr.h"

#include "support/expect.h"

namespace mdmini {
namespace {

std::string exampleBytes() { return std::string(InputFile(examplePath).bytes()); }

// The values are those of villin.mdp, the topology and the structure.
TEST(Tpr, ReadsTheExample) {
    const RunInput input = readTpr(examplePath);
    const Parameters& p = input.parameters;
    EXPECT_EQ(input.topology.atomCount, 8505);
    EXPECT_NEAR(input.box.z.x, 2.47088, 1e-6);
    EXPECT_NEAR(input.topology.fudgeQq, 5.0 / 6, 1e-6);
    EXPECT_EQ(std::tuple(p.nsteps, p.dt, p.seed, p.nstxoutCompressed), std::tuple(5000, 0.002, 2026, 500));
    EXPECT_EQ(std::tuple(p.tcoupl, p.pcoupl, p.dispCorr),
              std::tuple(mdp::Tcoupl::VRescale, mdp::Pcoupl::CRescale, mdp::DispCorr::EnerPres));
    EXPECT_EQ(p.temperatureGroups.at(0).refT, 300);
    EXPECT_TRUE(p.otherMethods.empty());
}

// Both files hold two argon atoms, and were laid out by a script after GROMACS's fileio/tpxio.cpp. GROMACS 2026 runs
// the first. The second is from its grompp, with the output options moved as its development branch moves them.
TEST(Tpr, ReadsTheOldestAndTheNewestVersion) {
    for (const int version : {oldestTprVersion, newestTprVersion}) {
        const RunInput input = readTpr(fmt::format("tests/io/version{}.tpr", version));
        const Parameters& p = input.parameters;
        EXPECT_EQ(std::tuple(input.formatVersion, input.x.at(1).x, p.nsteps, p.dt, p.nstcomm, p.seed),
                  std::tuple(version, 1.4F, 77, 0.004, 70, 5));
        EXPECT_EQ(
            std::tuple(p.nstcalcenergy, p.nstlog, p.nstxout, p.nstvout, p.nstenergy, p.nstfout, p.nstxoutCompressed),
            std::tuple(7, 11, 12, 13, 14, 15, 16));
        EXPECT_EQ(p.compressedPrecision, 250);
    }
}

TEST(Tpr, NamesAVersionThatItDoesNotKnow) {
    std::string bytes = exampleBytes();
    bytes.at(bytes.find(std::string("\0\0\0\4\0\0\0\177", 8)) + 7) = static_cast<char>(140);
    EXPECT_TRUE(failsWith("format version 140", [&] { parseTpr(bytes, "new.tpr"); }));
}

TEST(Tpr, RefusesAnotherKindOfFile) {
    EXPECT_TRUE(failsWith("is not a GROMACS run input", [] { parseTpr("integrator = md\nnsteps = 10\n", "a.tpr"); }));
}

TEST(Tpr, ATruncatedFileIsAnError) {
    const std::string bytes = exampleBytes();
    for (std::size_t size = 16; size + 4 < bytes.size(); size += 1 + size / 8)
        ASSERT_TRUE(failsWith("truncated", [&] { parseTpr(std::string_view(bytes).substr(0, size), "cut.tpr"); }))
            << size;
}

// Anything but an Error, such as a crash or a huge allocation, fails this test.
TEST(Tpr, ADamagedFileIsReadOrRefused) {
    const std::string intact = exampleBytes();
    Dice dice(12);
    int refused = 0;
    for (int trial = 0; trial < 400; ++trial) {
        std::string bytes = intact;
        const int size = static_cast<int>(bytes.size()), coordinates = 8505 * 24, parameters = 1500;
        bytes[trial % 2 == 0 ? dice.below(size - coordinates) : size - 1 - dice.below(parameters)] =
            static_cast<char>(dice.below(256));
        try {
            parseTpr(bytes, "damaged.tpr");
        } catch (const Error&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 100);
}

} // namespace
} // namespace mdmini
