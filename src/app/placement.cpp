#include "app/placement.h"

#include <unistd.h>

#include "base/error.h"
#include "comm/mpi_session.h"
#include "hardware/affinity.h"
#include "hardware/cpu_quota.h"

namespace mdmini {
namespace {

std::string hostName() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

/// Returns a hash that is the same for ranks that mean the same devices, whatever ids CUDA_VISIBLE_DEVICES gives those.
std::size_t fingerprint(const std::vector<GpuInfo>& gpus) {
    std::string all;
    for (const GpuInfo& gpu : gpus) all += gpu.uuid;
    return std::hash<std::string>{}(all);
}

void chooseGpuOfRank(Placement& placement, const GpuRequest& request, const GpuRuntime& runtime, Ranks& ranks) {
    const GpuSurvey& survey = placement.survey.emplace(runtime.survey());
    const std::vector<CpuSet> masks = ranks.gatherOnNode(placement.allowed);
    const std::vector<std::size_t> views = ranks.gatherOnNode(fingerprint(survey.gpus));
    const int index = ranks.indexOnNode(), count = static_cast<int>(masks.size());
    std::vector<CpuSet> rivals; // the masks of the ranks that choose among the same GPUs
    for (int rank = 0; rank < count; ++rank)
        if (views[rank] == views[index]) rivals.push_back(masks[rank]);
    const auto place = std::count(views.begin(), views.begin() + index, views[index]);

    placement.choice =
        chooseGpu(runtime, survey, requestOfRank(request, index, count), [&](const std::vector<GpuInfo>& gpus) {
            std::vector<CpuSet> near(gpus.size(), ~CpuSet()); // the user's order holds, however far it leads
            for (std::size_t k = 0; request.ids.empty() && k < gpus.size(); ++k)
                near[k] = placement.machine.cpusNear(gpus[k].pciAddress);
            return dealGpus(rivals, near).at(place);
        });
    placement.notes = placement.choice.notes;
    if (!request.idsAreTasks && std::ssize(request.ids) > count)
        placement.notes.push_back(fmt::format("{} names {} GPUs, but this node has ranks for only {}.", request.source,
                                              request.ids.size(), count));
}

void compareGpus(Placement& placement, Ranks& ranks) {
    const std::optional<GpuInfo>& gpu = placement.choice.gpu;
    const std::vector<int> hasGpu = ranks.gather(gpu ? 1 : 0);
    if (const auto without = std::ranges::find(hasGpu, 0); without != hasGpu.end() && std::ranges::count(hasGpu, 1) > 0)
        throw Error("Rank {} has no usable GPU, but other ranks do. Run with -nb gpu to see why, or with -nb cpu.",
                    without - hasGpu.begin());
    if (!gpu) return;
    const std::size_t own = fingerprint({*gpu});
    placement.ranksOnGpu = static_cast<int>(std::ranges::count(ranks.gatherOnNode(own), own));
}

/// Returns the number of threads that the flags give this rank, or 0 if they leave it to the placement.
int threadsOfRank(const Resources& resources, const Ranks& ranks, std::vector<std::string>& notes) {
    const int total = resources.totalThreads, each = resources.threadsPerRank;
    if (total == 0) return each;
    if (total < ranks.size())
        throw Error("-nt {} is less than one thread for each of {} ranks. Raise it.", total, ranks.size());
    if (each > 0 && each * ranks.size() != total) {
        if (resources.ranks > 0)
            throw Error("-nt {} is not -ntmpi {} times -ntomp {}. Leave one of them out.", total, resources.ranks,
                        each);
        notes.push_back(
            fmt::format("-nt {} overrides -ntomp {}, and starts no further ranks; -ntmpi does.", total, each));
    }
    return evenShare(total, ranks.index(), ranks.size()).size();
}

/// Threads beyond a container's quota would have the kernel stall them all for much of the time.
void obeyQuota(Placement& placement, bool threadsAreGiven, Ranks& ranks) {
    const CpuQuota quota = findCpuQuota();
    const std::size_t group = std::hash<std::string>{}(quota.group);
    const auto sharers = static_cast<double>(std::ranges::count(ranks.gatherOnNode(group), group));
    CpuShare& share = placement.cpus;
    const double allowed = std::max(std::floor(quota.cpus / sharers), 1.0);
    if (share.threads <= allowed || placement.choice.gpu) return;
    if (threadsAreGiven)
        return placement.warnings.push_back(fmt::format(
            "The threads exceed the cgroup's quota of {:g} CPUs, which is slow. Ask for fewer.", quota.cpus));
    share.threads = static_cast<int>(allowed);
    if (share.binding == Binding::Pinned) share.binding = Binding::Confined;
    placement.notes.push_back(fmt::format("The cgroup's quota of {:g} CPUs limits the number of threads.", quota.cpus));
}

/// Returns false if the system refuses.
bool bindThreads(const Placement& placement, const Ranks& ranks) {
    const CpuShare& share = placement.cpus;
    // OpenMP would bind the team of every rank in this process to the same first places.
    if (share.binding == Binding::Inherited)
        return !ranks.areThreads() || !openMpBindsThreads() || confineTeam(placement.allowed, share.threads);
    const CpuSet cpus = setOf(share.cpus);
    return (ranks.areThreads() ? confineTeam(cpus, share.threads) : confineProcess(cpus)) &&
           (share.binding == Binding::Confined || pinThreads(share.cpus));
}

void takeCpus(Placement& placement, const Resources& resources, Ranks& ranks, bool areMembers) {
    const std::optional<GpuInfo>& gpu = placement.choice.gpu;
    const std::vector<RankNeeds> needs =
        ranks.gatherOnNode(RankNeeds{placement.allowed, gpu ? placement.machine.cpusNear(gpu->pciAddress) : ~CpuSet(),
                                     threadsOfRank(resources, ranks, placement.notes)});
    for (const RankNeeds& rank : needs) placement.allowedOnNode |= rank.allowed;
    PinOptions pins = resources.pins;
    if (openMpBindsThreads() && !ranks.areThreads()) {
        pins.pinning = Pinning::Off;
        placement.notes.emplace_back("OpenMP's variables bind the threads, so mdmini does not.");
    }
    CpuShare& share = placement.cpus = shareCpus(placement.machine, needs, pins).at(ranks.indexOnNode());
    const bool threadsAreGiven = needs[ranks.indexOnNode()].threads > 0;
    obeyQuota(placement, threadsAreGiven, ranks);
    // Members wait for a GPU or for nobody, so it does no harm if there are more of them than CPUs.
    const bool mayTakeTurns = areMembers && (gpu || share.threads == 1) && needs.size() > placement.allowed.count();
    if (!share.warning.empty() && !mayTakeTurns) placement.warnings.push_back(share.warning);

    // With a GPU, one thread queues the steps. Those that it starts for output must not inherit a single CPU.
    if (gpu && share.binding == Binding::Pinned) share.binding = Binding::Confined;
    if (bindThreads(placement, ranks)) return;
    share.binding = Binding::Inherited;
    placement.warnings.emplace_back("The system does not let mdmini bind its threads. -pin off does not try.");
}

/// Returns whether a launcher has set the number of ranks. Throws if the flags or this MPI do not go with that one.
bool requireLauncherFits(int asked, int joined, bool hasMembers) {
    const std::optional<long> launched = MpiSession::launchedCount();
    const std::optional<std::string> library = MpiSession::libraryVersion();
    if (launched > 1 && !library)
        throw Error("{} processes need MPI, and this mdmini was built without. Use -ntmpi in place of the launcher, or "
                    "install MPI and build with -DMDMINI_MPI=ON.",
                    *launched);
    if (launched > 1 && joined == 1 && asked != 1)
        throw Error("A launcher has started {} processes, but MPI did not join them, so each would run the whole "
                    "simulation. Use the mpirun of {}, or srun with the --mpi that it needs. If these are separate "
                    "runs, give each -ntmpi 1.",
                    *launched, *library);
    if (!launched || (joined == 1 && hasMembers)) return false;
    if (asked > 0 && asked != joined)
        throw Error("-ntmpi asks for {} ranks, but the launcher started {}. Leave out -ntmpi.", asked, joined);
    return true;
}

} // namespace

int countThreadRanks(const Options& options, const Ranks& processes, const std::function<int(int)>& mostRanks) {
    const Resources& resources = options.resources;
    const auto members = static_cast<int>(options.directories.size());
    const bool isLaunched = requireLauncherFits(resources.ranks, processes.size(), members > 0);
    const auto named = static_cast<int>(resources.gpus.ids.size());
    int count = resources.ranks;
    if (isLaunched) count = processes.size();
    else if (count == 0 && resources.gpus.idsAreTasks) count = named;
    else if (count <= 1 && members > 0) count = members;
    else if (count == 0) count = mostRanks(named);
    if (members > 0 && count % members != 0)
        throw Error("{} ranks cannot be dealt evenly to the {} simulations of -multidir. Take a multiple of {}, or let "
                    "one process run them all, without a launcher, -ntmpi or -gputasks.",
                    count, members, members);
    return isLaunched ? 1 : std::max(count, 1);
}

Placement placeRank(const Options& options, const GpuRuntime& runtime, Ranks& ranks) {
    const Resources& resources = options.resources;
    Placement placement{};
    placement.host = hostName();
    placement.machine = Machine::discover();
    placement.allowed = inheritedCpus();
    if (resources.gpus.processor != Processor::Cpu) chooseGpuOfRank(placement, resources.gpus, runtime, ranks);
    compareGpus(placement, ranks);
    takeCpus(placement, resources, ranks, !options.directories.empty());
    return placement;
}

} // namespace mdmini
