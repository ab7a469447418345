#include "app/options.h"

#include <array>
#include <cstdlib>
#include <set>
#include <sstream>

#include "app/command_line.h"
#include "io/trajectory_reader.h"

namespace mdmini {
namespace {

using Notes = std::vector<std::string>;

void checkTreatments(const CommandLine& given, Notes& notes) {
    std::vector<std::string> refusals;
    for (const Flag& flag : allFlags()) {
        const std::optional<std::string> value = given.text(flag.name);
        if (!value) continue;
        if (flag.treatment == Treatment::Unused)
            notes.push_back(fmt::format("-{} has no effect: {}.", flag.name, flag.text));
        if (flag.treatment == Treatment::Refused &&
            (flag.isSwitch() ? given.isOn(flag.name) : flag.value != "N" || *value != "0"))
            refusals.push_back(fmt::format("-{} ({})", flag.name, flag.text));
    }
    if (!refusals.empty())
        throw Error("mdmini does not support {}. Leave that out, or run with GROMACS's own mdrun.",
                    fmt::join(refusals, " or "));
}

std::filesystem::path findTrajectory(const std::string& name, const std::filesystem::path& directory) {
    const auto& extensions = TrajectoryReader::extensions;
    if (std::ranges::count(extensions, extensionOf(name)) > 0) return name;
    for (const char* extension : extensions)
        if (std::filesystem::exists(directory / (name + extension))) return name + extension;
    throw Error("-rerun {}: {}. mdmini reads {}.", name,
                std::filesystem::exists(directory / name) ? "convert this file with gmx trjconv -s"
                                                          : "there is no such file",
                fmt::join(extensions, ", "));
}

Files parseFiles(const CommandLine& given) {
    Files files;
    files.input = given.file("s", "topol.tpr");
    files.log = given.file("g", "md.log");
    files.energies = given.file("e", "ener.edr");
    files.trajectory = given.file("o", "traj.trr");
    files.compressed = given.file("x", "traj_comp.xtc");
    files.dhdl = given.file("dhdl", "dhdl.xvg");
    files.structure = given.file("c", "confout.gro", {".pdb", ".g96"});
    const std::vector<std::string> directories = given.words("multidir");
    if (const auto name = given.text("rerun"))
        files.rerun = findTrajectory(*name, directories.empty() ? "" : directories.front());
    for (const std::string& name : given.words("tableb"))
        files.tables.emplace_back(extensionOf(name) == ".xvg" ? name : name + ".xvg");
    if (const auto name = given.text("plumed")) files.plumed = name->empty() ? "plumed.dat" : *name;
    if (const auto name = given.text("deffnm")) files.termPrefix = *name + '_';
    for (const auto& [flag, role] : {std::pair{"px", "pullx"}, {"pf", "pullf"}, {"field", "field"}})
        if (given.text(flag)) files.termFiles[role] = given.file(flag, role + std::string(".xvg"));
    return files;
}

CheckpointOptions parseCheckpoints(const CommandLine& given) {
    CheckpointOptions checkpoints;
    if (given.text("cpi")) checkpoints.input = given.file("cpi", "state.cpt");
    checkpoints.output = given.file("cpo", "state.cpt");
    if (const double minutes = given.number("cpt", -1e9, 1e9).value_or(15); minutes >= 0) checkpoints.minutes = minutes;
    checkpoints.numbered = given.isOn("cpnum");
    if (given.text("append")) checkpoints.appends = given.isOn("append");
    checkpoints.areAskedFor = std::ranges::any_of(std::array{"cpi", "cpo", "cpt", "cpnum", "maxh"},
                                                  [&](const char* flag) { return given.text(flag).has_value(); });
    return checkpoints;
}

bool isGpuDetectionOff() { return std::getenv("GMX_DISABLE_GPU_DETECTION") != nullptr; }

/// From at most one of the flags and variables that name GPUs.
void parseNamedGpus(const CommandLine& given, GpuRequest& request) {
    const auto variable = [](const char* name) {
        return std::string(std::getenv(name) != nullptr ? std::getenv(name) : "");
    };
    for (const auto& [source, text, areTasks] : {std::tuple{"-gpu_id", given.text("gpu_id").value_or(""), false},
                                                 {"-gputasks", given.text("gputasks").value_or(""), true},
                                                 {"GMX_GPU_ID", variable("GMX_GPU_ID"), false},
                                                 {"GMX_GPUTASKS", variable("GMX_GPUTASKS"), true}}) {
        // A variable may be set for a whole session, so asking for no GPU overrides it.
        if (text.empty() || (*source != '-' && (request.processor == Processor::Cpu || isGpuDetectionOff()))) continue;
        if (!request.ids.empty()) throw Error("Both {} and {} name GPUs. Keep one of them.", request.source, source);
        request.ids = parseGpuIds(text, source);
        request.idsAreTasks = areTasks;
        request.source = source;
    }
}

GpuRequest parseGpuRequest(const CommandLine& given, Notes& notes) {
    const auto processorOf = [&](std::string_view flag) {
        return given.choice<Processor>(flag,
                                       {{"auto", Processor::Auto}, {"cpu", Processor::Cpu}, {"gpu", Processor::Gpu}});
    };
    GpuRequest request;
    request.processor = processorOf("nb");
    parseNamedGpus(given, request);
    for (const char* part : {"nb", "pme", "pmefft", "bonded", "update"}) {
        if (processorOf(part) == Processor::Gpu && request.source.empty())
            request.source = fmt::format("-{} gpu", part);
        if (processorOf(part) == Processor::Cpu && request.processor != Processor::Cpu)
            notes.push_back(
                fmt::format("-{} cpu has no effect: the whole step runs in one place, which -nb chooses.", part));
    }
    if (request.processor == Processor::Cpu && !request.source.empty())
        throw Error("{} asks for a GPU, and -nb cpu for none. Keep one of them.", request.source);
    if (isGpuDetectionOff() && request.processor != Processor::Cpu) {
        if (!request.source.empty())
            throw Error("{} asks for a GPU, but GMX_DISABLE_GPU_DETECTION is set. Unset that, or ask for no GPU.",
                        request.source);
        request.processor = Processor::Cpu;
        notes.emplace_back("Using the CPU, because GMX_DISABLE_GPU_DETECTION is set.");
    }
    if (!request.idsAreTasks && std::set(request.ids.begin(), request.ids.end()).size() < request.ids.size())
        notes.push_back(
            fmt::format("{} repeats an id, so it is taken as the GPU of each rank in turn.", request.source));
    return request;
}

Resources parseResources(const CommandLine& given, Notes& notes) {
    constexpr int most = 1024;
    Resources resources{
        .gpus = parseGpuRequest(given, notes),
        .ranks = given.number("ntmpi", 0, most).value_or(0),
        .threadsPerRank = given.number("ntomp", 0, most).value_or(0),
        .totalThreads = given.number("nt", 0, most * most).value_or(0),
        .pins = {
            .pinning = given.choice<Pinning>(
                "pin", {{"auto", Pinning::Auto}, {"on", Pinning::On}, {"inherit", Pinning::On}, {"off", Pinning::Off}}),
            .offset = given.number("pinoffset", 0, most * most),
            .stride = given.number("pinstride", 0, most).value_or(0)}};
    const char* variable = std::getenv("OMP_NUM_THREADS");
    const int inherited =
        variable != nullptr ? static_cast<int>(std::clamp<long>(std::strtol(variable, nullptr, 10), 0, most)) : 0;
    if (resources.threadsPerRank == 0 && resources.totalThreads == 0) resources.threadsPerRank = inherited;
    else if (inherited > 0 && inherited != resources.threadsPerRank)
        notes.push_back(fmt::format("{} overrides OMP_NUM_THREADS={}.", resources.threadsPerRank > 0 ? "-ntomp" : "-nt",
                                    inherited));
    return resources;
}

/// Nothing if the flag is absent or has zeros. `expected` describes its value for the error.
std::optional<IVec3> parseGrid(const CommandLine& given, std::string_view flag, int most, std::string_view expected) {
    const std::string text = given.text(flag).value_or("0");
    IVec3 grid{};
    std::istringstream words(text);
    const bool read = static_cast<bool>(words >> grid.x >> grid.y >> grid.z) && words.eof();
    if (text == "0" || (read && grid == IVec3{})) return {};
    if (!read || std::min({grid.x, grid.y, grid.z}) < 1 || std::max({grid.x, grid.y, grid.z}) > most)
        throw Error("-{} takes three numbers of {}, not \"{}\".", flag, expected, text);
    return grid;
}

/// As for mdrun, a negative number means no limit.
std::optional<std::uint64_t> parseConstraintLimit() {
    const char* variable = std::getenv("GMX_MAXCONSTRWARN");
    if (variable == nullptr || *variable == '\0') return {};
    std::int64_t limit = 0;
    if (std::istringstream words(variable); !(words >> limit))
        throw Error("GMX_MAXCONSTRWARN takes a whole number, or -1 for no limit, not \"{}\".", variable);
    return limit < 0 ? std::numeric_limits<std::uint64_t>::max() : limit;
}

DomainOptions parseDomains(const CommandLine& given, Notes& notes) {
    using enum TransportPath;
    const int pmeRanks = given.number("npme", -1).value_or(0);
    std::optional<IVec3> grid = parseGrid(given, "dd", 1024, "domains, such as 2 2 1");
    if (pmeRanks > 1) {
        notes.push_back(fmt::format("-npme {} is taken as -npme 0, so all ranks have a domain and share the mesh{}.",
                                    pmeRanks, grid ? ", and -dd has no effect" : ""));
        grid.reset();
    }
    return {
        .grid = grid,
        .dedicatedPmeRank = pmeRanks == 1,
        .balances = given.choice<bool>("dlb", {{"auto", true}, {"yes", true}, {"no", false}}),
        .transport = {given.choice<TransportPath>(
                          "transport",
                          {{"auto", Auto}, {"peer", Peer}, {"nccl", Nccl}, {"cuda-mpi", CudaMpi}, {"staged", Staged}}),
                      given.choice<std::optional<bool>>("gpuwait", {{"auto", {}}, {"yes", true}, {"no", false}})},
        .splitsMultiprocessors = given.isOn("smsplit")};
}

ExchangeOptions parseExchange(const CommandLine& given, Notes& notes) {
    ExchangeOptions exchange{.interval = given.number("replex", 0).value_or(0), .trials = 0, .seed = {}};
    for (const char* flag : {"nex", "reseed"})
        if (exchange.interval == 0 && given.text(flag))
            notes.push_back(fmt::format("-{} has no effect without -replex.", flag));
    if (exchange.interval == 0) return exchange;
    if (given.words("multidir").size() < 2)
        throw Error("-replex exchanges replicas between simulations. Name two or more directories with -multidir.");
    if (given.text("rerun")) throw Error("A rerun cannot exchange replicas. Leave out -replex.");
    if (given.text("plumed"))
        throw Error("-replex would leave PLUMED's bias out of its criterion, and so sample a wrong ensemble. Leave out "
                    "-replex or -plumed.");
    exchange.trials = given.number("nex", 0).value_or(0);
    if (const auto seed = given.number<std::int64_t>("reseed", -(1LL << 31U), (1LL << 32U) - 1); seed && seed != -1)
        exchange.seed = static_cast<std::uint32_t>(*seed);
    return exchange;
}

Action parseAction(const CommandLine& given) {
    if (given.isOn("h")) return Action::Help;
    if (given.isOn("version")) return Action::Version;
    if (given.isOn("hwinfo")) return given.isOn("json") ? Action::HardwareJson : Action::HardwareText;
    if (given.isOn("json")) throw Error("-json is a form of the hardware report. Give -hwinfo with it.");
    return Action::Simulate;
}

} // namespace

Options parseOptions(std::span<const std::string> arguments) {
    const CommandLine given(arguments.subspan(1));
    Options options;
    options.arguments.assign(arguments.begin(), arguments.end());
    options.action = parseAction(given);
    checkTreatments(given, options.notes);

    options.files = parseFiles(given);
    // The process's working directory changes whenever a member calls PLUMED.
    for (const std::string& directory : given.words("multidir"))
        options.directories.push_back(options.files.plumed ? std::filesystem::absolute(directory)
                                                           : std::filesystem::path(directory));
    options.exchange = parseExchange(given, options.notes);
    if (const auto steps = given.number<std::int64_t>("nsteps", -2, mostSteps); steps != -2) options.nsteps = steps;
    options.writeStructure = given.isOn("confout", true);
    if (const auto hours = given.number("maxh", -1e9, 1e9); hours > 0) options.maxHours = hours;
    options.backsUp = given.isOn("backup", true);
    options.reproducible = given.isOn("reprod");
    options.checkpoints = parseCheckpoints(given);
    options.mostConstraintFailures = parseConstraintLimit();

    options.resources = parseResources(given, options.notes);
    options.nice = given.number("nice", -20, 19);
    options.domains = parseDomains(given, options.notes);
    options.nstlist = given.number("nstlist", 0, 100000).value_or(0);
    options.pmeGrid = parseGrid(given, "pmegrid", 100000, "mesh points, such as 64 64 56");
    options.tunePme = given.isOn("tunepme", true) && !options.pmeGrid;
    options.graphs = given.isOn("graphs", true);

    if (const auto step = given.number<std::int64_t>("resetstep", -1, mostSteps); step != -1) options.resetStep = step;
    options.resetHalfway = given.isOn("resethway");
    options.timesKernels = given.isOn("profile");
    options.verbose = given.isOn("v");
    return options;
}

} // namespace mdmini
