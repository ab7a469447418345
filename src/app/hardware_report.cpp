#include "app/hardware_report.h"

#include <set>

#include <fmt/ranges.h>

#include "app/build_info.h"
#include "device/cpu/simd.h"
#include "hardware/profiler.h"

namespace mdmini {
namespace {

using Lines = std::vector<std::string>;

/// Returns every rank's lines on the root, in the order of the ranks. All ranks must call it.
Lines collectLines(Ranks& ranks, const Lines& own) {
    std::vector<char> letters;
    for (const std::string& line : own) letters.insert(letters.end(), line.c_str(), line.c_str() + line.size() + 1);
    letters = ranks.collectOnRoot(letters);
    Lines all;
    for (std::size_t at = 0; at < letters.size(); at += all.back().size() + 1) all.emplace_back(&letters[at]);
    return all;
}

Lines withoutRepeats(Lines lines) {
    std::set<std::string> seen;
    std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
    return lines;
}

Lines collectNotes(const Placement& placement, Lines notesOnFlags, Ranks& ranks) {
    notesOnFlags.insert(notesOnFlags.end(), placement.notes.begin(), placement.notes.end());
    return withoutRepeats(collectLines(ranks, notesOnFlags));
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

const char* bindingName(Binding binding) {
    constexpr std::array names{"unpinned", "confined", "pinned"};
    return names.at(static_cast<int>(binding));
}

std::optional<std::string> problemOf(const Placement& placement, const GpuInfo& gpu) {
    const auto found = placement.choice.problems.find(gpu.id);
    return found != placement.choice.problems.end() ? std::optional(found->second.text) : std::nullopt;
}

std::string nodeText(const Placement& placement) {
    const Machine& machine = placement.machine;
    std::string text =
        fmt::format("Node {}\n  CPU: {}; {}, {}, {}; allowed CPUs {}\n", placement.host,
                    machine.cpuModel.empty() ? "unknown model" : machine.cpuModel,
                    counted(machine.packageCount, "package"), counted(machine.numaNodes.size(), "NUMA node"),
                    counted(machine.cores.size(), "core"), listCpus(placement.allowedOnNode));
    if (!placement.survey) return text + "  GPUs: not looked for, because of -nb cpu or GMX_DISABLE_GPU_DETECTION\n";
    const GpuSurvey& survey = *placement.survey;
    if (survey.driver > 0)
        text += fmt::format("  NVIDIA driver: {}, for CUDA {}\n",
                            survey.driverRelease.empty() ? "unknown release" : survey.driverRelease,
                            cudaVersionText(survey.driver));
    if (survey.gpus.empty()) text += fmt::format("  GPUs: none, because {}\n", explainAbsence(survey));
    for (const GpuInfo& gpu : survey.gpus) {
        const std::optional<int> numa = machine.numaNodeOf(gpu.pciAddress);
        const std::optional<std::string> problem = problemOf(placement, gpu);
        text += fmt::format("  {}, PCI {}, NUMA node {}: {}\n", describe(gpu), gpu.pciAddress,
                            numa ? std::to_string(*numa) : "unknown",
                            problem ? "not compatible: " + *problem : "compatible");
    }
    return text;
}

std::string rankText(const Placement& placement, int rank) {
    const CpuShare& share = placement.cpus;
    std::string text = fmt::format("  rank {} on {}: ", rank, placement.host);
    if (const std::optional<GpuInfo>& gpu = placement.choice.gpu) {
        text += fmt::format("{} at {}", describe(*gpu), gpu->pciAddress);
        if (placement.ranksOnGpu > 1) text += fmt::format(", shared by {} ranks", placement.ranksOnGpu);
    } else {
        text += "CPU";
    }
    return fmt::format("{}, threads: {}, {} on CPUs {}", text, share.threads, bindingName(share.binding),
                       listCpus(setOf(share.cpus)));
}

Json gpuJson(const Placement& placement, const GpuInfo& gpu) {
    const std::optional<std::string> problem = problemOf(placement, gpu);
    return Json::object({{"id", gpu.id},
                         {"name", gpu.name},
                         {"compute_capability", capabilityText(gpu.capability)},
                         {"memory_bytes", gpu.memoryBytes},
                         {"pci_address", gpu.pciAddress},
                         {"uuid", gpu.uuid},
                         {"numa_node", placement.machine.numaNodeOf(gpu.pciAddress)},
                         {"compatible", !problem},
                         {"reason", problem}});
}

Json loadedJson(const LoadedCode& loaded) {
    Json kind, target;
    if (loaded.target) {
        kind = loaded.target->kind == CodeKind::Sass ? "SASS" : "JIT";
        target = loaded.target->name();
    }
    return Json::object(
        {{"kind", kind}, {"target", target}, {"kernels", loaded.kernelCount}, {"seconds", loaded.seconds}});
}

Json rankJson(const Placement& placement, int rank) {
    const GpuChoice& choice = placement.choice;
    return Json::object({{"rank", rank},
                         {"node", placement.host},
                         {"gpu", choice.gpu ? gpuJson(placement, *choice.gpu) : Json()},
                         {"loaded", choice.loaded ? loadedJson(*choice.loaded) : Json()},
                         {"threads", placement.cpus.threads},
                         {"cpus", placement.cpus.cpus},
                         {"binding", bindingName(placement.cpus.binding)}});
}

Json reportJson(const Placement& placement, const Lines& rankTexts, const Lines& notes, const Lines& warnings) {
    const Machine& machine = placement.machine;
    const GpuSurvey survey = placement.survey.value_or(GpuSurvey{});
    std::vector<Json> gpus, rankMap;
    for (const GpuInfo& gpu : survey.gpus) gpus.push_back(gpuJson(placement, gpu));
    for (const std::string& text : rankTexts) rankMap.push_back(Json::restore(text));
    const Json cpu = Json::object({{"model", machine.cpuModel},
                                   {"simd", nameOf(simdLevel())},
                                   {"packages", machine.packageCount},
                                   {"numa_nodes", machine.numaNodes.size()},
                                   {"cores", machine.cores.size()},
                                   {"allowed", listCpus(placement.allowedOnNode)}});
    const Json driver = Json::object({{"release", survey.driverRelease}, {"cuda", cudaVersionText(survey.driver)}});
    return Json::object({{"build", versionJson()},
                         {"cpu", cpu},
                         {"driver", survey.driver > 0 ? driver : Json()},
                         {"gpus", gpus},
                         {"why_no_gpu", placement.survey && gpus.empty() ? explainAbsence(survey) : Json()},
                         {"ranks", rankMap},
                         {"profilers", attachedProfilers()},
                         {"notes", notes},
                         {"warnings", warnings}});
}

/// Returns the totals in the words of mdrun's "Running on" line, which benchmark tools read.
std::string totalsText(const Placement& placement, Ranks& ranks) {
    const bool leadsNode = ranks.indexOnNode() == 0;
    std::array totals{leadsNode ? 1.0 : 0.0, leadsNode ? static_cast<double>(placement.allowedOnNode.count()) : 0.0};
    ranks.sum(totals);
    std::string devices = placement.choice.gpu ? describe(*placement.choice.gpu) : "no GPU";
    if (ranks.size() > 1) devices = counted(ranks.size(), "rank");
    return fmt::format("Running on {} with total {} cores, {}", counted(static_cast<std::size_t>(totals[0]), "node"),
                       totals[1], devices);
}

} // namespace

HardwareReport::HardwareReport(const Placement& placement, const std::vector<std::string>& notesOnFlags, Ranks& ranks)
    : node(nodeText(placement)) {
    const GpuChoice& choice = placement.choice;
    Lines lines{totalsText(placement, ranks)};
    const auto add = [&](std::string_view prefix, const Lines& more) {
        for (const std::string& line : more) lines.push_back(std::string(prefix) + line);
    };
    add("", collectLines(ranks, {rankText(placement, ranks.index())}));
    if (choice.gpu) {
        lines.push_back("Device code compiled in: " + placement.survey->build->code.listTargets());
        const std::string who = ranks.size() > 1 ? fmt::format(" by rank {}", ranks.index()) : "";
        add("", collectLines(ranks,
                             {fmt::format("Loaded on GPU {}{}: {}", choice.gpu->id, who, choice.loaded->describe())}));
    }
    add("Profiler attached: ", attachedProfilers());
    add("Note: ", collectNotes(placement, notesOnFlags, ranks));
    add("Warning: ", withoutRepeats(collectLines(ranks, placement.warnings)));
    summary = fmt::format("{}", fmt::join(lines, "\n"));
}

std::string hardwareJson(const Placement& placement, const std::vector<std::string>& notesOnFlags, Ranks& ranks) {
    const Lines notes = collectNotes(placement, notesOnFlags, ranks);
    const Lines warnings = withoutRepeats(collectLines(ranks, placement.warnings));
    return reportJson(placement, collectLines(ranks, {rankJson(placement, ranks.index()).text()}), notes, warnings)
        .text();
}

} // namespace mdmini
