#include "run/placement.h"

#include <cstdlib>

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include "gpu/gpu_backend.h"
#include "system/error.h"

namespace mdmini {
namespace {

struct Cores {
    int onNode; // that any of its ranks may use
    int own;    // this rank's share of those that it may use
};

Cores countCores(Ranks& ranks) {
    cpu_set_t own{}, all{};
    sched_getaffinity(0, sizeof(own), &own);
    int sharers = 0;
    for (cpu_set_t other : ranks.gatherOnNode(own)) {
        CPU_OR(&all, &all, &other);
        CPU_AND(&other, &other, &own);
        sharers += CPU_COUNT(&other) > 0 ? 1 : 0;
    }
    return {CPU_COUNT(&all), std::max(CPU_COUNT(&own) / std::max(sharers, 1), 1)};
}

std::string hostName() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

std::string summarise(const Placement& placement, const Cores& cores, Ranks& ranks) {
    const bool leadsNode = ranks.indexOnNode() == 0;
    std::array totals{leadsNode ? 1.0 : 0.0, leadsNode ? static_cast<double>(cores.onNode) : 0.0};
    ranks.sum(totals);
    std::string text =
        fmt::format("Running on {} node{} with total {} cores,", totals[0], totals[0] > 1 ? "s" : "", totals[1]);
    const std::optional<GpuInfo>& gpu = placement.choice.gpu;
    if (ranks.size() == 1) return fmt::format("{} {}", text, gpu ? describe(*gpu) : "no GPU");

    const std::string own = fmt::format("\n  rank {} on {}: {}", ranks.index(), hostName(),
                                        gpu ? describe(*gpu) : fmt::format("CPU, threads: {}", placement.threads));
    const std::vector<char> lines = ranks.collectOnRoot(std::vector(own.begin(), own.end()));
    return fmt::format("{} {} ranks{}", text, ranks.size(), std::string(lines.begin(), lines.end()));
}

} // namespace

Placement placeRank(const Options& options, Ranks& ranks) {
    Placement placement{};
    if (options.processor != Processor::Cpu)
        placement.choice = chooseGpu(options.processor == Processor::Gpu, options.gpuIds, surveyGpus(), probeGpu,
                                     {ranks.indexOnNode(), static_cast<int>(ranks.onNode().size())});
    const std::vector<int> hasGpu = ranks.gather(placement.choice.gpu ? 1 : 0);
    if (const auto without = std::ranges::find(hasGpu, 0); without != hasGpu.end() && std::ranges::count(hasGpu, 1) > 0)
        throw Error("Rank {} has no usable GPU, but other ranks do. Run with -nb gpu to see why, or with -nb cpu.",
                    without - hasGpu.begin());

    const Cores cores = countCores(ranks);
    placement.threads = std::getenv("OMP_NUM_THREADS") != nullptr ? omp_get_max_threads() : cores.own;
    if (options.threads > 0) placement.threads = options.threads;
    placement.summary = summarise(placement, cores, ranks);
    return placement;
}

} // namespace mdmini
