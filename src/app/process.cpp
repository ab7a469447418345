#include "app/process.h"

#include <cstdio>
#include <cstdlib>

#include <malloc.h>
#include <sys/resource.h>

#include "app/build_info.h"
#include "app/flags.h"
#include "app/hardware_report.h"
#include "app/signals.h"
#include "comm/launch.h"
#include "hardware/profiler.h"
#include "run/simulation.h"

namespace mdmini {
namespace {

/// Left to itself, malloc returns large arrays to the system. Faulting them in again takes most of the time of the next
/// partition, or of the next mesh whose error is measured.
void keepFreedMemory() {
#ifdef __GLIBC__
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
#endif
}

void returnFreedMemory() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

/// The user's own mpirun, if it is Open MPI's, kills its ranks a second after it has signalled them.
bool killFollowsSignal() {
    return std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr && std::getenv(launchedByMdmini) == nullptr;
}

} // namespace

Process::Process(std::vector<MakeForceTerm> forces) : forces_(std::move(forces)) {
    occupyStandardStreams(); // This comes before MPI opens any file.
    world_.emplace(mpi_.emplace().world());
}

int Process::run(std::span<const std::string> arguments) {
    try {
        const Options options = parseOptions(arguments);
        std::string answer;
        switch (options.action) {
        case Action::Simulate: return simulate(options);
        case Action::Help: answer = helpText(); break;
        case Action::Version: answer = versionText(); break;
        case Action::HardwareText:
        case Action::HardwareJson: answer = reportHardware(options);
        }
        if (world_->isRoot()) std::fputs(answer.c_str(), stdout);
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        world_->fail(describeFailure(error));
    }
    return EXIT_FAILURE;
}

int Process::simulate(const Options& options) {
    Ranks& ranks = *world_;
    const StopSources stops{stopSignalCount, killFollowsSignal()};
    ignoreHarmlessSignals();
    if (options.nice) setpriority(PRIO_PROCESS, 0, *options.nice);
    std::optional<ProfilerRange> settingUp(std::in_place, "setup");

    Job job(options);
    // A count that the box does not allow is refused before any rank is started.
    if (const int count = options.resources.ranks; count > 1)
        Layout(job.input, EwaldPlan(job.input.parameters), count, options.domains);
    startRanks(options, ranks, [&](int limit) { return Layout::mostRanks(job.input, limit, options.domains); });

    Placement placement{}; // It holds the GPU's context, and so must outlive the simulation.
    Simulation simulation(std::move(job), ranks, stops, forces_);
    placement = placeRank(options.resources, gpuRuntime(), ranks);
    keepFreedMemory();
    const std::optional<GpuInfo>& gpu = placement.choice.gpu;
    simulation.load(gpu ? std::optional(gpu->id) : std::nullopt, placement.cpus.threads);
    returnFreedMemory();

    const HardwareReport hardware(placement, simulation.notes(), ranks);
    countStopSignals();
    simulation.start({versionText() + '\n' + hardware.node, hardware.summary});
    settingUp.reset();
    std::optional<int> status;
    while (!status) status = simulation.advance();
    return *status;
}

std::string Process::reportHardware(const Options& options) {
    Ranks& ranks = *world_;
    startRanks(options, ranks, std::identity{});
    Resources resources = options.resources;
    resources.gpus.toleratesBuild = true;
    const Placement placement = placeRank(resources, gpuRuntime(), ranks);
    if (options.action == Action::HardwareJson) return hardwareJson(placement, options.notes, ranks) + '\n';
    const HardwareReport report(placement, options.notes, ranks);
    return fmt::format("{}\n{}\n{}\n", versionText(), report.node, report.summary);
}

} // namespace mdmini
