#include "run/simulation.h"

#include <fftw3.h>
#include <omp.h>

#include "cpu/cpu_backend.h"
#include "gpu/gpu_backend.h"
#include "io/tpr.h"
#include "run/loops.h"
#include "system/error.h"
#include "system/support.h"

namespace mdmini {
namespace {

RunInput readInput(const Options& options) {
    RunInput input = readTpr(options.files.input);
    requireSupported(input, options.files.input.string());
    if (options.nsteps) input.parameters.nsteps = *options.nsteps;
    return input;
}

ListPlan choosePlan(const Options& options, const Model& model, bool onGpu) {
    if (options.files.rerun || !model.input.parameters.isDynamics()) return planSingleUseLists(model.input);
    return planLists(model.input, model.atoms, model.sites, onGpu ? gpuListCosts : cpuListCosts, options.nstlist);
}

std::unique_ptr<Backend> makeBackend(const Options& options, const Model& model, const ListPlan& plan,
                                     const GpuChoice& choice) {
    if (!choice.gpu) return makeCpuBackend(model, plan, options.threads > 0 ? options.threads : omp_get_max_threads());
    // A rerun or a minimisation is too short to repay tuning, and its energies are compared term by term.
    const bool tunes = options.tunePme && model.input.parameters.isDynamics() && !options.files.rerun;
    return makeGpuBackend(model, plan, {choice.gpu->id, tunes});
}

std::vector<std::string> inputNotes(const RunInput& input) {
    std::vector<std::string> notes;
    if (input.doublePrecision) notes.emplace_back("The input is in double precision. mdmini runs in mixed precision.");
    if (input.parameters.energyGroupCount > 1)
        notes.emplace_back(
            "The per-group terms of energygrps are not written. For those, use gmx mdrun -rerun on the trajectory.");
    return notes;
}

void introduce(const Run& run, const GpuChoice& choice) {
    const RunInput& input = run.model.input;
    const Parameters& p = input.parameters;
    Log& log = run.outputs.log();
    log.write(fmt::format("{}\nCommand line:\n  {}\n", versionText(), run.options.commandLine));
    log.writeAndShow(fmt::format("Read {} (GROMACS {}): \"{}\", {} atoms.", run.options.files.input.string(),
                                 input.writer, input.topology.name, input.topology.atomCount));
    log.writeAndShow(fmt::format("Running on 1 node with total {} cores, {}", omp_get_num_procs(),
                                 choice.gpu ? describe(*choice.gpu) : "no GPU"));
    for (const auto& notes : {choice.notes, inputNotes(input)})
        for (const std::string& note : notes) log.writeAndShow("Note: " + note);
    for (const std::string& line : run.backend.describe()) log.writeAndShow(line);
    log.write(fmt::format(
        "Pair lists: cut-off {:g} nm; search every {} steps to {:.3f} nm; prune every {} steps to {:.3f} nm.",
        p.cutoff(), run.plan.outerLifetime, run.plan.outerRadius, run.plan.innerLifetime, run.plan.innerRadius));
    if (p.isDynamics() && !run.options.files.rerun)
        log.writeAndShow(p.nsteps < 0
                             ? "Running without end."
                             : fmt::format("{} steps, {:g} ps.", p.nsteps, static_cast<double>(p.nsteps) * p.dt));
    log.write(fmt::format("\nStarted mdrun on rank 0 {}\n", dateAndTime()));
}

} // namespace

void simulate(const Options& options) {
    const Model model(readInput(options));
    std::optional<TrajectoryReader> trajectory;
    std::optional<Frame> firstFrame;
    if (const auto& path = options.files.rerun) {
        firstFrame = trajectory.emplace(*path).next();
        if (!firstFrame)
            throw Error("{} has no frame with positions. Write some with nstxout or nstxout-compressed.",
                        path->string());
        requireFrameFits(*firstFrame, model.input, *path);
    }
    const OutputPlan files(options, model.input.parameters);
    files.requireWritable();

    const GpuChoice choice = options.processor == Processor::Cpu ? GpuChoice{}
                                                                 : chooseGpu(options.processor == Processor::Gpu,
                                                                             options.gpuIds, surveyGpus(), probeGpu);
    const ListPlan plan = choosePlan(options, model, choice.gpu.has_value());
    const std::unique_ptr<Backend> backend = makeBackend(options, model, plan, choice);

    Outputs outputs(files, model.input);
    const Run run{options, model, plan, *backend, outputs};
    introduce(run, choice);
    try {
        if (trajectory) runRerun(run, std::move(*firstFrame), *trajectory);
        else if (model.input.parameters.isDynamics()) runDynamics(run);
        else runMinimisation(run);
    } catch (const Error& error) {
        outputs.log().writeIfPossible(fmt::format("\nFatal error:\n{}", error.what()));
        throw;
    }
    outputs.log().write(fmt::format("Finished mdrun on rank 0 {}", dateAndTime()));
}

std::string versionText() {
    return fmt::format("mdmini {}\nReads:       .tpr versions {} to {} (GROMACS 5.1 to 2026)\nPrecision:   mixed\nGPU "
                       "support: {}\nCPU FFT:     {}\nCompiler:    {}\n",
                       MDMINI_VERSION, oldestTprVersion, newestTprVersion, describeGpuSupport(),
                       static_cast<const char*>(fftwf_version), MDMINI_COMPILER);
}

} // namespace mdmini
