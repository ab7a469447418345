#include "run/introduction.h"

#include "hardware/profiler.h"
#include "run/free_energy.h"

namespace mdmini {
namespace {

std::vector<std::string> inputNotes(const Run& run) {
    const RunInput& input = run.model.input;
    std::vector<std::string> notes;
    if (run.options.domains.dedicatedPmeRank && (run.ranks.size() == 1 || run.model.nonbonded.meshes.empty()))
        notes.emplace_back("-npme is ignored, because it needs a mesh and several ranks.");
    // Below these, a domain's step is bound by the latency of its kernels and exchanges; see docs/ranks.md.
    constexpr int fewestAtomsToSplit = 350000, fewestAtomsPerGpu = 50000;
    const int atoms = input.topology.atomCount;
    if (const int best = atoms < fewestAtomsToSplit ? 1 : atoms / fewestAtomsPerGpu;
        run.onGpu && 2 * best <= run.ranks.size())
        notes.push_back(
            fmt::format("{} atoms are too few for {} domains on GPUs. The run would be faster on {}; -multidir can "
                        "keep the other GPUs busy.",
                        atoms, run.ranks.size(), best));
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
    if (run.onGpu && run.options.tunePme && !attachedProfilers().empty() && !run.model.nonbonded.meshes.empty() &&
        !run.model.nonbonded.meshes.front().polynomialSplit)
        notes.emplace_back("A profiler distorts the timing of meshes. Name that of a normal run with -pmegrid.");
    if (input.doublePrecision) notes.emplace_back("The input is in double precision. mdmini runs in mixed precision.");
    return notes;
}

} // namespace

void introduce(const Run& run, const ProcessReport& process, const std::optional<Checkpoint>& restart,
               const std::string& parameters, const std::string& ewaldErrors) {
    const RunInput& input = run.model.input;
    const Parameters& p = input.parameters;
    Log& log = run.outputs.log();
    log.write(fmt::format("{}\nCommand line:\n  {}\n", process.heading, fmt::join(run.options.arguments, " ")));
    if (!run.options.directories.empty())
        log.write(fmt::format("This is simulation {} out of {} running as a composite GROMACS\n"
                              "multi-simulation job. Setup for this simulation:\n",
                              run.membership.index, run.membership.count));
    log.writeAndShow(fmt::format("Read {} (GROMACS {}): \"{}\", {} atoms.", run.options.files.input.string(),
                                 input.writer, input.topology.name, input.topology.atomCount));
    log.write(fmt::format("\n{}\nThere are: {} Atoms\n", parameters, input.topology.atomCount));
    log.writeAndShow(process.summary);
    for (const std::string& note : inputNotes(run)) log.writeAndShow("Note: " + note);
    for (const std::string& line : run.backend.describe()) log.writeAndShow(line);
    if (!ewaldErrors.empty()) log.writeAndShow(ewaldErrors);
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
    if (p.freeEnergy) log.write(describeLambdas("Initial", p.lambdasAt(restart ? restart->state.step : p.initStep)));
    if (run.exchange != nullptr) log.write('\n' + run.exchange->describe());
    log.write(fmt::format("\nStarted mdrun on rank 0 {}\n", dateAndTime()));
}

} // namespace mdmini
