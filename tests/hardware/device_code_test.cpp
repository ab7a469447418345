// Real fat binaries are compared with cuobjdump in tests/program/test_hardware.py and scripts/build_matrix.sh.
#include "hardware/device_code.h"

#include <cstring>

#include "support/expect.h"

namespace mdmini {
namespace {

struct FatEntry {
    std::uint16_t kind;
    std::uint32_t capability;
    std::uint64_t flags = 0x11;
};

std::string container(const std::vector<FatEntry>& entries) {
    constexpr std::uint64_t headerBytes = 64, payloadBytes = 24;
    std::string bytes(16 + entries.size() * (headerBytes + payloadBytes), '\0');
    const auto put = [&](std::size_t at, auto value) { std::memcpy(&bytes[at], &value, sizeof(value)); };
    put(0, std::uint64_t{0x0010'0001'BA55ED50});
    put(8, std::uint64_t{bytes.size() - 16});
    for (std::size_t k = 0; k < entries.size(); ++k) {
        const std::size_t at = 16 + k * (headerBytes + payloadBytes);
        put(at, entries[k].kind);
        put(at + 4, std::uint32_t{headerBytes});
        put(at + 8, payloadBytes);
        put(at + 28, entries[k].capability);
        put(at + 40, entries[k].flags);
    }
    return bytes;
}

TEST(DeviceCode, ListsTheTargetsOfTheKernelsAndNotThatOfTheLinkLine) {
    const std::string kernels = container({{2, 90, 0x100013}, {2, 80}, {1, 100, 0x200011}});
    const DeviceCode code = parseFatBinary(container({{2, 75}}) + kernels + kernels, "");
    EXPECT_EQ(code.listTargets(), "SASS sm_80, sm_90a; PTX compute_100f");
    EXPECT_EQ(code.debugInfo, DebugInfo::Full);
    EXPECT_EQ(parseFatBinary(container({{2, 90}}), container({{2, 90}, {1, 90}})).listTargets(),
              "SASS sm_90; PTX compute_90");
}

TEST(DeviceCode, ADamagedSectionGivesNoTargets) {
    const std::string whole = container({{2, 90}, {1, 90}});
    for (std::size_t size = 0; size < whole.size(); ++size)
        EXPECT_EQ(parseFatBinary(whole.substr(0, size), "").listTargets(), "unknown targets") << size;
    EXPECT_TRUE(parseFatBinary(container({{7, 90}}), "").targets.empty());
}

// The cases are those of the CUDA programming guide's sections on compatibility.
TEST(DeviceCode, SassKeepsToItsMajorVersionAndPtxGoesForward) {
    const DeviceCode code{"",
                          {{CodeKind::Sass, 80},
                           {CodeKind::Sass, 86},
                           {CodeKind::Sass, 90, 'a'},
                           {CodeKind::Sass, 120},
                           {CodeKind::Ptx, 90},
                           {CodeKind::Ptx, 100, 'f'},
                           {CodeKind::Ptx, 120}}};
    for (const auto& [gpu, expected] : {std::pair{80, "sm_80"},
                                        {89, "sm_86"},
                                        {90, "sm_90a"},
                                        {103, "compute_100f"},
                                        {110, "compute_90"},
                                        {121, "sm_120"}})
        EXPECT_EQ(code.targetFor(gpu, false).value().name(), expected);
    EXPECT_EQ(code.targetFor(121, true).value().name(), "compute_120");
    EXPECT_FALSE(code.targetFor(75, false));
    EXPECT_FALSE(code.targetFor(86, true));
}

} // namespace
} // namespace mdmini
