#include "app/process.h"

#include <cstdio>
#include <cstdlib>
#include <thread>

#include <malloc.h>
#include <sys/resource.h>

#include "app/build_info.h"
#include "app/flags.h"
#include "app/hardware_report.h"
#include "app/signals.h"
#include "hardware/profiler.h"
#include "run/simulation.h"

namespace mdmini {
namespace {

/// Left to itself, malloc returns large arrays to the system. Faulting them in again takes most of the time of the next
/// mesh whose error is measured.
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

/// Each member holds several files open.
void makeRoomForMembers() {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

/// Returns the exit status of `work`. A failure becomes a message, and ends the other ranks too.
template <class Work> int reportingFailure(Ranks& ranks, Work work) {
    try {
        return work();
    } catch (const std::exception& error) {
        ranks.fail(describeFailure(error));
    }
    return EXIT_FAILURE;
}

/// Loads the simulation, and runs it to its end. `settingUp` ends before the first step.
int runPlaced(Simulation& simulation, const Placement& placement, Ranks& ranks,
              std::optional<ProfilerRange>& settingUp) {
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

} // namespace

// Open MPI's mpirun kills its ranks a second after it has signalled them.
Process::Process(std::vector<MakeForceTerm> forces)
    : forces_(std::move(forces)), stops_{stopSignalCount, std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr} {
    occupyStandardStreams(); // This comes before MPI opens any file.
    world_.emplace(mpi_.join());
}

int Process::run(std::span<const std::string> arguments) {
    return reportingFailure(*world_, [&] {
        const Options options = parseOptions(arguments);
        if (options.action == Action::HardwareText || options.action == Action::HardwareJson)
            return reportHardware(options);
        if (options.action == Action::Simulate) {
            ignoreHarmlessSignals();
            if (options.nice) setpriority(PRIO_PROCESS, 0, *options.nice);
            return options.directories.empty() ? simulate(options) : simulateMembers(options);
        }
        if (world_->isRoot()) std::fputs((options.action == Action::Help ? helpText() : versionText()).c_str(), stdout);
        return EXIT_SUCCESS;
    });
}

int Process::onRanks(int count, const std::function<int(Ranks&)>& work) {
    if (count == 1) return work(*world_);
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0); // CUDA gives a process only 8 queues to a GPU unless it asks.
    std::vector<Ranks> ranks;
    for (std::unique_ptr<Channel>& channel : connectThreads(count)) ranks.emplace_back(std::move(channel));
    const auto workTogether = [&](Ranks& own) {
        const int status = work(own);
        return std::ranges::max(own.gather(status));
    };
    std::vector<std::jthread> threads;
    return reportingFailure(ranks.front(), [&] {
        for (Ranks& own : std::span(ranks).subspan(1))
            threads.emplace_back([&] { reportingFailure(own, [&] { return workTogether(own); }); });
        return workTogether(ranks.front());
    });
}

int Process::simulate(const Options& options) {
    Job job(options);
    // A count that the box does not allow is refused before any rank is started.
    if (const int count = options.resources.ranks; count > 1)
        Layout(job.input, EwaldPlan(job.input.parameters), count, options.domains);
    const int count = countThreadRanks(options, *world_,
                                       [&](int limit) { return Layout::mostRanks(job.input, limit, options.domains); });
    return onRanks(count, [&](Ranks& ranks) {
        std::optional<ProfilerRange> settingUp(std::in_place, "setup");
        Placement placement{}; // It holds the GPU's context, and so must outlive the simulation.
        Simulation simulation(count > 1 ? Job(job) : std::move(job), ranks, stops_, forces_);
        placement = placeRank(options, gpuRuntime(), ranks);
        return runPlaced(simulation, placement, ranks, settingUp);
    });
}

int Process::simulateMembers(const Options& options) {
    requireSeparateDirectories(options);
    makeRoomForMembers();
    MemberDisplay display(options);
    Turns turns;
    return onRanks(countThreadRanks(options, *world_, std::identity{}),
                   [&](Ranks& world) { return runMember(options, world, display, turns); });
}

int Process::runMember(const Options& options, Ranks& world, MemberDisplay& display, Turns& turns) {
    std::optional<ProfilerRange> settingUp(std::in_place, "setup");
    const Placement placement = placeRank(options, gpuRuntime(), world);
    const HardwareReport hardware(placement, options.notes, world);
    if (world.isRoot()) display.introduce(hardware.summary);

    const bool areCoupled = options.exchange.interval > 0;
    const auto count = static_cast<int>(options.directories.size());
    Ranks ranks = world.split(world.size() / count, areCoupled ? Fate::Shared : Fate::Own);
    const int index = world.index() / ranks.size();
    Membership membership{.index = index,
                          .count = count,
                          .coupled = areCoupled ? &world : nullptr,
                          .sharesGpu = world.areThreads() && placement.ranksOnGpu > ranks.size(),
                          .show = [&](std::string_view text) { display.show(index, text); },
                          .showProgress = [&](const Progress& progress) { display.showProgress(index, progress); }};
    if (!areCoupled && ranks.size() == 1)
        membership.admit = [&](const Membership::Loader& load) { turns.admit(index, load); };

    const Path& directory = options.directories[index];
    const auto runOwn = [&] {
        try {
            Simulation simulation(Job(options, directory), ranks, stops_, forces_, membership);
            const int status = runPlaced(simulation, placement, ranks, settingUp);
            if (ranks.isRoot()) display.showEnd(index);
            return status;
        } catch (const std::exception& error) {
            display.dismiss(index);
            if (dynamic_cast<const CommonError*>(&error) != nullptr) throw;
            throw Error("In {}: {}", directory.string(), describeFailure(error));
        }
    };
    if (areCoupled) return runOwn();

    std::optional<int> status;
    reportingFailure(ranks, [&] { return *(status = runOwn()); });
    turns.leave(index);
    // No process may exit before the others, or a launcher would take its failure as a reason to kill them.
    const std::vector<std::optional<int>> statuses = world.gather(status);
    std::set<std::string> failed;
    for (int rank = 0; rank < world.size(); ++rank)
        if (!statuses[rank]) failed.insert(options.directories[rank / ranks.size()]);
    if (!failed.empty())
        throw Error("{} of {} simulations failed, for the reasons above: {}.", failed.size(), count,
                    fmt::join(failed, ", "));
    return *status;
}

int Process::reportHardware(Options options) {
    options.resources.gpus.toleratesBuild = true;
    return onRanks(countThreadRanks(options, *world_, std::identity{}), [&](Ranks& ranks) {
        const Placement placement = placeRank(options, gpuRuntime(), ranks);
        std::string text;
        if (options.action == Action::HardwareJson) {
            text = hardwareJson(placement, options.notes, ranks);
        } else {
            const HardwareReport report(placement, options.notes, ranks);
            text = fmt::format("{}\n{}\n{}", versionText(), report.node, report.summary);
        }
        if (ranks.isRoot()) std::puts(text.c_str());
        return EXIT_SUCCESS;
    });
}

} // namespace mdmini
