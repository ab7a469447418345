#include "hardware/assignment.h"

#include "support/expect.h"

namespace mdmini {
namespace {

std::string pciAddressOf(int gpu) { return fmt::format("0000:{:02x}:00.0", 16 * gpu + 1); }

/// A node as lstopo writes it, with two CPUs to a core. Linux numbers the second ones after all the first.
/// GPUs hang on the packages that `homes` names.
Machine makeNode(int packages, int coresEach, const std::vector<int>& homes) {
    const int cores = packages * coresEach;
    const auto open = [&](const char* type, int index, Span own, int nodes, Span siblings = {0, 2}) {
        std::uint64_t cpus = 0;
        for (int sibling = siblings.begin; sibling < siblings.end; ++sibling)
            for (int core = own.begin; core < own.end; ++core) cpus |= std::uint64_t{1} << (sibling * cores + core);
        const std::string set = fmt::format("0x{:08x},0x{:08x}", cpus >> 32U, cpus & 0xFFFFFFFFU);
        return fmt::format(
            R"(<object type="{0}" os_index="{1}" cpuset="{2}" complete_cpuset="{2}" nodeset="0x{3:x}" complete_nodeset="0x{3:x}">)",
            type, index, set, nodes);
    };
    const std::string close = "</object>";
    std::string xml =
        "<?xml version=\"1.0\"?>\n<topology version=\"2.0\">" + open("Machine", 0, {0, cores}, (1 << packages) - 1);
    for (int package = 0; package < packages; ++package) {
        const Span own{package * coresEach, (package + 1) * coresEach};
        const int node = 1 << package;
        xml += open("Package", package, own, node) + open("NUMANode", package, own, node) + close;
        for (int core = own.begin; core < own.end; ++core) {
            xml += open("Core", core, {core, core + 1}, node);
            for (int k = 0; k < 2; ++k) xml += open("PU", k * cores + core, {core, core + 1}, node, {k, k + 1}) + close;
            xml += close;
        }
        for (int gpu = 0; gpu < std::ssize(homes); ++gpu)
            if (homes[gpu] == package)
                xml +=
                    fmt::format(R"(<object type="PCIDev" pci_busid="{}" pci_type="0302 [10de:2330] [10de:16c1] a1"/>)",
                                pciAddressOf(gpu));
        xml += close;
    }
    return Machine::fromXml(xml + close + "</topology>\n");
}

Machine twoSockets() { return makeNode(2, 16, {0, 0, 0, 0, 1, 1, 1, 1}); }
/// As on several large machines, the GPUs count against the memory domains.
Machine fourDomains() { return makeNode(4, 4, {3, 2, 1, 0}); }

CpuSet wholeOf(const Machine& machine) {
    CpuSet all;
    for (const Core& core : machine.cores) all |= setOf(core);
    return all;
}

/// For each rank, "GPU: CPUs".
std::vector<std::string> mapOf(const Machine& machine, int gpus, const std::vector<CpuSet>& masks, int threads = 0,
                               PinOptions options = {}) {
    std::vector<CpuSet> near(gpus);
    for (int gpu = 0; gpu < gpus; ++gpu) near[gpu] = machine.cpusNear(pciAddressOf(gpu));
    const std::vector<int> dealt = dealGpus(masks, near);
    std::vector<RankNeeds> ranks(masks.size());
    for (std::size_t k = 0; k < masks.size(); ++k) ranks[k] = {masks[k], near[dealt[k]], threads};
    std::vector<std::string> lines;
    for (const CpuShare& share : shareCpus(machine, ranks, options))
        lines.push_back(fmt::format("{}: {}", dealt[lines.size()], listCpus(setOf(share.cpus))));
    return lines;
}

using RankMap = std::vector<std::string>;

TEST(Assignment, TwoSocketsWithEightGpus) {
    const Machine node = twoSockets();
    const CpuSet all = wholeOf(node), first = node.numaNodes.at(0), second = node.numaNodes.at(1);
    EXPECT_EQ(node.numaNodeOf(pciAddressOf(5)), 1);
    EXPECT_EQ(node.numaNodeOf("0000:ff:00.0"), std::nullopt);
    EXPECT_EQ(mapOf(node, 8, std::vector(8, all)),
              (RankMap{"0: 0-3,32-35", "1: 4-7,36-39", "2: 8-11,40-43", "3: 12-15,44-47", "4: 16-19,48-51",
                       "5: 20-23,52-55", "6: 24-27,56-59", "7: 28-31,60-63"}));
    EXPECT_EQ(mapOf(node, 8, std::vector(3, all), 3, {Pinning::On, {}}), (RankMap{"0: 0-2", "2: 8-10", "5: 16-18"}));
    // A launcher that deals ranks to the sockets in turn
    EXPECT_EQ(mapOf(node, 8, {first, second, first, second}),
              (RankMap{"0: 0-7,32-39", "4: 16-23,48-55", "1: 8-15,40-47", "6: 24-31,56-63"}));
}

TEST(Assignment, FourGpusOnFourMemoryDomains) {
    const Machine node = fourDomains();
    const auto& domain = node.numaNodes;
    EXPECT_EQ(mapOf(node, 4, std::vector(4, wholeOf(node))),
              (RankMap{"0: 12-15,28-31", "1: 8-11,24-27", "2: 4-7,20-23", "3: 0-3,16-19"}));
    EXPECT_EQ(mapOf(node, 4, {domain.at(0), domain.at(1), domain.at(2), domain.at(3)}),
              (RankMap{"3: 0-3,16-19", "2: 4-7,20-23", "1: 8-11,24-27", "0: 12-15,28-31"}));
    EXPECT_EQ(mapOf(node, 4, std::vector(5, wholeOf(node))),
              (RankMap{"0: 12-13,28-29", "0: 14-15,30-31", "1: 8-11,24-27", "2: 4-7,20-23", "3: 0-3,16-19"}));
}

TEST(Assignment, ARestrictedMaskChoosesTheGpuAndCountsTheOffset) {
    const Machine node = twoSockets();
    const CpuSet mask = setOf({20, 21, 22, 23, 52, 53, 54, 55});
    EXPECT_EQ(mapOf(node, 8, {mask}), RankMap{"4: 20-23,52-55"});
    EXPECT_EQ(mapOf(node, 8, {mask}, 2, {Pinning::On, 4}), RankMap{"4: 22-23"});
    EXPECT_EQ(mapOf(node, 8, {mask}, 2, {Pinning::On, 4, 1}), RankMap{"4: 22,54"});

    const auto domainOf = [&](int threads, PinOptions options) {
        return shareCpus(node, {{mask, ~CpuSet(), threads}}, options).at(0);
    };
    EXPECT_EQ(domainOf(0, {}).binding, Binding::Pinned);
    EXPECT_EQ(domainOf(2, {}).binding, Binding::Confined); // or two such runs would take the same cores
    EXPECT_EQ(domainOf(8, {Pinning::Off, {}}).binding, Binding::Inherited);
    EXPECT_TRUE(hasPhrase(domainOf(9, {}).warning, "9 threads share 8 allowed CPUs"));
    EXPECT_TRUE(hasPhrase(domainOf(2, {Pinning::On, 7}).warning, "beyond the 8 allowed CPUs"));
}

TEST(Assignment, AnyCountsGetEvenGpusAndSeparateCpusInsideTheMask) {
    const Machine node = fourDomains();
    Dice dice(4);
    for (int trial = 0; trial < 300; ++trial) {
        CpuSet mask = setOf({dice.below(32)});
        for (int k = dice.below(60); k > 0; --k) mask.set(dice.below(32));
        const int ranks = 1 + dice.below(7), gpus = 1 + dice.below(4), total = dice.below(2) * (ranks + dice.below(24));
        std::vector<CpuSet> near(gpus);
        for (int gpu = 0; gpu < gpus; ++gpu) near[gpu] = node.cpusNear(pciAddressOf(gpu));
        const std::vector<int> dealt = dealGpus(std::vector(ranks, mask), near);
        for (int gpu = 0; gpu < gpus; ++gpu) EXPECT_LE(std::ranges::count(dealt, gpu), divideUp(ranks, gpus));

        std::vector<RankNeeds> needs(ranks);
        for (int k = 0; k < ranks; ++k) needs[k] = {mask, near[dealt[k]], evenShare(total, k, ranks).size()};
        const bool fits = std::max(total, ranks) <= static_cast<int>(mask.count());
        CpuSet used;
        for (const CpuShare& share : shareCpus(node, needs, {trial % 2 == 0 ? Pinning::On : Pinning::Auto, {}})) {
            const CpuSet own = setOf(share.cpus);
            EXPECT_TRUE((own & ~mask).none()) << trial;
            EXPECT_EQ(share.warning.empty(), fits) << trial;
            EXPECT_TRUE(!fits || ((own & used).none() && std::ssize(share.cpus) >= share.threads && share.threads > 0))
                << trial;
            used |= own;
        }
    }
}

} // namespace
} // namespace mdmini
