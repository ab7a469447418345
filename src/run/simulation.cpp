#include "run/simulation.h"

#include "forces/pme/ewald_choice.h"
#include "run/energy_terms.h"

namespace mdmini {
namespace {

ListReview planLists(const Options& options, const Model& model, const std::optional<Checkpoint>& restart, bool onGpu) {
    const Parameters& p = model.input.parameters;
    if (options.files.rerun || !p.isDynamics()) return {model, planSingleUseLists(model)};
    if (!(p.bufferTolerance > 0)) return {model, planStoredLists(model)};
    return {model, {model, onGpu ? gpuListCosts : cpuListCosts, options.nstlist}, restart, options.reproducible};
}

} // namespace

Simulation::Simulation(Job job, Ranks& ranks, StopSources stops, const std::vector<MakeForceTerm>& makers)
    : job_(std::move(job)), ranks_(ranks), monitor_(job_.options, ranks, std::move(stops)),
      restart_(findStart(job_, ranks)), model_(std::move(job_.input), ranks.size() > 1), forces_(model_, makers) {
    if (restart_) forces_.registry.joinState(restart_->state); // It throws if the two do not fit.
    if (job_.options.files.rerun) openTrajectory();
    if (!ranks.isRoot()) return;
    const int termCount = EnergyNamer(model_, forces_.registry, trajectory_.has_value()).termCount();
    files_ = OutputPlan(job_.options, model_.input.parameters, forces_.registry.files, restart_, termCount);
    job_.notes.insert(job_.notes.end(), files_.notes.begin(), files_.notes.end());
}

void Simulation::openTrajectory() {
    const Path& path = *job_.options.files.rerun;
    firstFrame_ = trajectory_.emplace(path).next();
    if (!firstFrame_)
        throw Error("{} has no frame with positions. Write some with nstxout or nstxout-compressed.", path.string());
    requireFrameFits(*firstFrame_, model_.input, path);
}

void Simulation::chooseSplit(int threads) {
    const EwaldChoice choice =
        ranks_.gather(ranks_.isRoot() ? chooseEwald(model_, threads, onGpu_, ranks_.size()) : EwaldChoice{}).front();
    ewaldErrors_ = choice.describe();
    if (choice.cutoff == 0) return;
    model_.nonbonded = NonbondedModel(model_.input, model_.atoms, choice.plan(model_.input));
    layout_ = Layout(model_.input, model_.nonbonded.ewald, ranks_.size(), job_.options.domains);
}

void Simulation::load(std::optional<int> gpu, int threads) {
    const Options& options = job_.options;
    onGpu_ = gpu.has_value();
    // A rerun or a minimisation is too short to repay tuning, and its energies are compared term by term.
    const bool tunes = options.tunePme && model_.input.parameters.isDynamics() && !trajectory_;
    if (tunes) chooseSplit(threads);
    lists_.emplace(planLists(options, model_, restart_, onGpu_));
    backend_ = makeBackend({model_, forces_, lists_->plan(), ranks_.size() > 1 ? &decomposition_ : nullptr},
                           {.gpu = gpu,
                            .threads = threads,
                            .reproducible = options.reproducible,
                            .tunePme = tunes && !options.reproducible,
                            .graphs = options.graphs,
                            .timesKernels = options.timesKernels});
}

template <class Work> auto Simulation::logged(Work work) {
    backend_->makeCurrent();
    try {
        return work();
    } catch (const std::exception& error) {
        const bool lacksRoom = dynamic_cast<const WriteError*>(&error) != nullptr ||
                               dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
        const std::string message =
            describeFailure(error) + (files_.checkpoint && lacksRoom ? '\n' + outputs_->describeLastCheckpoint() : "");
        outputs_->log().writeIfPossible("\nFatal error:\n" + message);
        throw Error("{}", message);
    }
}

void Simulation::start(const ProcessReport& process) {
    outputs_.emplace(files_, model_.input);
    if (restart_) outputs_->resume(*restart_, *job_.options.checkpoints.input);
    run_.emplace(Run{job_.options, model_, forces_.registry, *lists_, *backend_, *outputs_, ranks_, monitor_, onGpu_});
    logged([&] {
        introduce(*run_, process, restart_, job_.storedParameters, ewaldErrors_);
        if (trajectory_) loop_ = startRerun(*run_, std::move(*firstFrame_), *trajectory_);
        else if (model_.input.parameters.isDynamics()) loop_ = startDynamics(*run_, restart_);
        else loop_ = startMinimisation(*run_);
    });
}

std::optional<int> Simulation::advance() {
    return logged([&] {
        const std::optional<int> status = loop_->advance();
        if (status) outputs_->log().write(fmt::format("Finished mdrun on rank 0 {}", dateAndTime()));
        return status;
    });
}

} // namespace mdmini
