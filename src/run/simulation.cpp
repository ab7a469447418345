#include "run/simulation.h"

#include <sys/resource.h>

#include "app/build_info.h"
#include "app/hardware_report.h"
#include "app/signals.h"
#include "base/error.h"
#include "hardware/profiler.h"
#include "input/support.h"
#include "io/log_parameters.h"
#include "io/tpr.h"
#include "run/energy_terms.h"
#include "run/loops.h"
#include "run/restart.h"

namespace mdmini {
namespace {

RunInput readInput(const Options& options) {
    RunInput input = readTpr(options.files.input);
    requireSupported(input, options.files.input.string());
    return input;
}

/// Applies the flags and variables that override the input, except -nsteps.
void overrideInput(const Options& options, RunInput& input, std::vector<std::string>& notes) {
    Parameters& p = input.parameters;
    if (options.mostConstraintFailures) p.mostConstraintFailures = *options.mostConstraintFailures;
    if (!options.pmeGrid) return;
    const IVec3 asked = *options.pmeGrid, least = p.fourierSize;
    if (!p.usesCoulombPme() && !p.usesLjPme()) return notes.push_back("-pmegrid has no effect without PME.");
    if (asked.x < least.x || asked.y < least.y || asked.z < least.z || asked.x > 4 * least.x || asked.y > 4 * least.y ||
        asked.z > 4 * least.z)
        throw Error("-pmegrid must be from one to four times the input's mesh, {} {} {}, along each axis. For another, "
                    "change fourierspacing and rerun gmx grompp.",
                    least.x, least.y, least.z);
    p.fourierSize = asked;
    requireSupported(input, "-pmegrid");
}

/// A stale copy of a file on one node, or other flags for some ranks, would give a result that belongs to no input.
void requireSameOnAllRanks(const Options& options, Ranks& ranks) {
    if (ranks.size() == 1) return;
    const auto require = [&](std::string_view bytes, const std::string& what) {
        const std::vector<std::size_t> all = ranks.gather(std::hash<std::string_view>{}(bytes));
        if (const auto other = std::ranges::adjacent_find(all, std::not_equal_to{}); other != all.end())
            throw Error("Ranks 0 and {} differ in {}. Give every rank the same files and flags, with the files on a "
                        "shared disk or copied afresh to each node.",
                        other - all.begin() + 1, what);
    };
    const auto requireFile = [&](const std::optional<Path>& path, std::string_view kind) {
        const std::string what = fmt::format("their {}{}", kind, path ? ", " + path->string() : "");
        if (!path || !std::filesystem::exists(*path)) return require("", what);
        const InputFile file(*path);
        constexpr std::size_t most = std::size_t{1} << 30U; // A trajectory may take hours to read.
        require(file.bytes().substr(file.bytes().size() - std::min(file.bytes().size(), most)), what);
    };
    requireFile(options.files.input, "run input");
    requireFile(options.checkpoints.input, "checkpoint");
    requireFile(options.files.rerun, "trajectory");
    const IVec3 mesh = options.pmeGrid.value_or(IVec3{});
    require(fmt::format("{} {} {} {} {} {}", options.nsteps.value_or(-2), options.nstlist, options.reproducible, mesh.x,
                        mesh.y, mesh.z),
            "-nsteps, -nstlist, -reprod or -pmegrid");
}

/// Also applies -nsteps, which counts from the checkpoint.
std::optional<Checkpoint> findStart(const Options& options, RunInput& input, Ranks& ranks,
                                    std::vector<std::string>& notes) {
    if (ranks.isRoot()) requireUnused(options.files.log); // first, or that run could yet write another checkpoint
    ranks.barrier();
    requireSameOnAllRanks(options, ranks);
    std::optional<Checkpoint> restart = readRestart(options, input, notes);
    if (Parameters& p = input.parameters; options.nsteps)
        p.nsteps = *options.nsteps + (restart && *options.nsteps >= 0 ? restart->state.step - p.initStep : 0);
    return restart;
}

ListReview planLists(const Options& options, const Model& model, const std::optional<Checkpoint>& restart, bool onGpu) {
    const Parameters& p = model.input.parameters;
    if (options.files.rerun || !p.isDynamics()) return {model, planSingleUseLists(model)};
    if (!(p.bufferTolerance > 0)) return {model, planStoredLists(model)};
    return {model, {model, onGpu ? gpuListCosts : cpuListCosts, options.nstlist}, restart, options.reproducible};
}

DeviceOptions deviceOptions(const Options& options, const Model& model, const Placement& placement) {
    // A rerun or a minimisation is too short to repay tuning, and its energies are compared term by term.
    const bool tunes =
        options.tunePme && !options.reproducible && model.input.parameters.isDynamics() && !options.files.rerun;
    return {placement.choice.gpu ? std::optional(placement.choice.gpu->id) : std::nullopt,
            placement.cpus.threads,
            options.reproducible,
            tunes,
            options.graphs,
            options.timesKernels};
}

std::vector<std::string> inputNotes(const Run& run) {
    const RunInput& input = run.model.input;
    std::vector<std::string> notes;
    if (run.options.domains.dedicatedPmeRank && (run.ranks.size() == 1 || run.model.nonbonded.meshes.empty()))
        notes.emplace_back("-npme is ignored, because it needs a mesh and several ranks.");
    if (run.options.timesKernels && !run.onGpu)
        notes.emplace_back("-profile has no effect on the CPU, where the log times every part anyway.");
    if (run.options.nstlist > 0 && run.options.nstlist != run.lists.plan().outerLifetime)
        notes.push_back(fmt::format(
            "-nstlist {} has no effect: the box, a fixed rlist or the kind of run asks for a search every {} steps.",
            run.options.nstlist, run.lists.plan().outerLifetime));
    if (input.topology.hasGroupsOfLargerSystem && !run.options.files.rerun)
        notes.emplace_back("The input was cut down by gmx convert-tpr -n, which leaves the groups and the degrees of "
                           "freedom of the whole system. Like mdrun, mdmini takes them as they are; gmx grompp makes "
                           "an input with the right ones.");
    if (run.onGpu && run.options.tunePme && !attachedProfilers().empty() && !run.model.nonbonded.meshes.empty())
        notes.emplace_back("A profiler distorts the timing of meshes. Name that of a normal run with -pmegrid.");
    if (input.doublePrecision) notes.emplace_back("The input is in double precision. mdmini runs in mixed precision.");
    if (input.parameters.energyGroupCount > 1)
        notes.emplace_back(
            "The per-group terms of energygrps are not written. For those, use gmx mdrun -rerun on the trajectory.");
    return notes;
}

void introduce(const Run& run, const Placement& placement, const std::optional<Checkpoint>& restart,
               const std::vector<std::string>& notes, const std::string& parameters) {
    const HardwareReport hardware(placement, notes, run.ranks);
    const RunInput& input = run.model.input;
    const Parameters& p = input.parameters;
    Log& log = run.outputs.log();
    log.write(fmt::format("{}\n{}\nCommand line:\n  {}\n", versionText(), hardware.node,
                          fmt::join(run.options.arguments, " ")));
    log.writeAndShow(fmt::format("Read {} (GROMACS {}): \"{}\", {} atoms.", run.options.files.input.string(),
                                 input.writer, input.topology.name, input.topology.atomCount));
    log.write(fmt::format("\n{}\nThere are: {} Atoms\n", parameters, input.topology.atomCount));
    log.writeAndShow(hardware.summary);
    for (const std::string& note : inputNotes(run)) log.writeAndShow("Note: " + note);
    for (const std::string& line : run.backend.describe()) log.writeAndShow(line);
    log.write("Pair lists: " + run.lists.describe());
    if (run.options.reproducible)
        log.writeAndShow("Sums are exact and nothing is chosen by timing, so the run repeats to the bit.");
    if (restart)
        log.writeAndShow(fmt::format("Continuing from {} at step {}, {:g} ps, as part {}.",
                                     run.options.checkpoints.input->string(), restart->state.step, restart->time,
                                     restart->part + 1));
    const std::int64_t steps = p.nsteps - (restart ? restart->state.step - p.initStep : 0);
    if (p.isDynamics() && !run.options.files.rerun)
        log.writeAndShow(p.nsteps < 0 ? "Running without end."
                                      : fmt::format("{} steps, {:g} ps.", steps, static_cast<double>(steps) * p.dt));
    log.write(fmt::format("\nStarted mdrun on rank 0 {}\n", dateAndTime()));
}

} // namespace

int simulate(const Options& options, Ranks& ranks) {
    StopMonitor monitor(options, ranks);
    ignoreHarmlessSignals();
    if (options.nice) setpriority(PRIO_PROCESS, 0, *options.nice);
    std::optional<ProfilerRange> settingUp(std::in_place, "setup");
    RunInput input = readInput(options);
    const std::string parameters = listParameters(input.parameters); // as the file has them, like mdrun
    std::vector<std::string> notes = options.notes;
    overrideInput(options, input, notes);
    if (const int count = options.resources.ranks; count > 1) Layout(input, count, options.domains); // may refuse them
    startRanks(options, ranks, [&](int limit) { return Layout::mostRanks(input, limit, options.domains); });
    const std::optional<Checkpoint> restart = findStart(options, input, ranks, notes);
    const Layout layout(input, ranks.size(), options.domains);
    const Decomposition decomposition{ranks, layout, options.domains};
    const Model model(std::move(input), ranks.size() > 1);
    std::optional<TrajectoryReader> trajectory;
    std::optional<Frame> firstFrame;
    if (const auto& path = options.files.rerun) {
        firstFrame = trajectory.emplace(*path).next();
        if (!firstFrame)
            throw Error("{} has no frame with positions. Write some with nstxout or nstxout-compressed.",
                        path->string());
        requireFrameFits(*firstFrame, model.input, *path);
    }
    const ForceTerms forces(model, builtInForceTerms());
    const int termCount = EnergyNamer(model, forces.registry, trajectory.has_value()).termCount();
    const OutputPlan files =
        ranks.isRoot() ? OutputPlan(options, model.input.parameters, forces.registry.files, restart, termCount)
                       : OutputPlan();
    notes.insert(notes.end(), files.notes.begin(), files.notes.end());

    const Placement placement = placeRank(options.resources, gpuRuntime(), ranks);
    ListReview lists = planLists(options, model, restart, placement.choice.gpu.has_value());
    const std::unique_ptr<Backend> backend =
        makeBackend({model, forces, lists.plan(), ranks.size() > 1 ? &decomposition : nullptr},
                    deviceOptions(options, model, placement));

    countStopSignals();
    Outputs outputs(files, model.input);
    if (restart) outputs.resume(*restart, *options.checkpoints.input);
    const Run run{
        options, model, forces.registry, lists, *backend, outputs, ranks, monitor, placement.choice.gpu.has_value()};
    try {
        introduce(run, placement, restart, notes, parameters);
        settingUp.reset();
        int status = 0;
        if (trajectory) status = runRerun(run, std::move(*firstFrame), *trajectory);
        else status = model.input.parameters.isDynamics() ? runDynamics(run, restart) : runMinimisation(run);
        outputs.log().write(fmt::format("Finished mdrun on rank 0 {}", dateAndTime()));
        return status;
    } catch (const std::exception& error) {
        const bool lacksRoom = dynamic_cast<const WriteError*>(&error) != nullptr ||
                               dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
        const std::string message =
            describeFailure(error) + (files.checkpoint && lacksRoom ? '\n' + outputs.describeLastCheckpoint() : "");
        outputs.log().writeIfPossible("\nFatal error:\n" + message);
        throw Error("{}", message);
    }
}

std::string reportHardware(const Options& options, Ranks& ranks) {
    startRanks(options, ranks, std::identity{});
    Resources resources = options.resources;
    resources.gpus.toleratesBuild = true;
    const Placement placement = placeRank(resources, gpuRuntime(), ranks);
    if (options.action == Action::HardwareJson) return hardwareJson(placement, options.notes, ranks) + '\n';
    const HardwareReport report(placement, options.notes, ranks);
    return fmt::format("{}\n{}\n{}\n", versionText(), report.node, report.summary);
}

} // namespace mdmini
