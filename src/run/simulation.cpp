#include "run/simulation.h"

#include "forces/plumed/plumed.h"
#include "forces/pme/ewald_choice.h"
#include "physics/box.h"
#include "run/energy_terms.h"

namespace mdmini {
namespace {

std::vector<MakeForceTerm> withPlumed(std::vector<MakeForceTerm> makers, const Files& files, bool isRestart,
                                      const Membership& membership, Ranks& ranks) {
    if (files.plumed)
        makers.push_back(plumedMaker({*files.plumed, files.directory, isRestart, membership.count > 1}, ranks));
    return makers;
}

ListReview planLists(const Options& options, const Model& model, const std::optional<Checkpoint>& restart, bool onGpu) {
    const Parameters& p = model.input.parameters;
    if (options.files.rerun || !p.isDynamics()) return {model, planSingleUseLists(model)};
    if (!(p.bufferTolerance > 0)) return {model, planStoredLists(model)};
    const ListCosts& gpuCosts = model.hasDomains ? gpuDomainListCosts : gpuListCosts;
    return {model, {model, onGpu ? gpuCosts : cpuListCosts, options.nstlist}, restart, options.reproducible};
}

} // namespace

Simulation::Simulation(Job job, Ranks& ranks, StopSources stops, const std::vector<MakeForceTerm>& makers,
                       Membership membership)
    : job_(std::move(job)), ranks_(ranks), membership_(std::move(membership)),
      monitor_(job_.options, membership_.coupled != nullptr ? *membership_.coupled : ranks, std::move(stops)),
      exchange_(membership_.coupled != nullptr ? std::make_unique<ReplicaExchange>(job_, ranks, membership_) : nullptr),
      restart_(findStart(job_, ranks)), model_(std::move(job_.input), ranks.size() > 1),
      forces_(model_, withPlumed(makers, job_.options.files, restart_.has_value(), membership_, ranks)) {
    std::erase_if(forces_.registry.files, [&](const TermFile& file) {
        return file.naming == TermFile::Naming::OnlyByFlag && !job_.options.files.termFiles.contains(file.role);
    });
    if (restart_) forces_.registry.joinState(restart_->state); // It throws if the two do not fit.
    if (exchange_) exchange_->resume(restart_);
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
    // Replicas compare their energies, so all take one choice: that for the largest box, where the mesh is coarsest.
    Ranks& sharers = exchange_ ? *membership_.coupled : ranks_;
    const std::vector<double> volumes = sharers.gather(volume(model_.input.box));
    const auto chooser = std::ranges::max_element(volumes) - volumes.begin();
    const EwaldChoice choice = sharers.gather(
        sharers.index() == chooser ? chooseEwald(model_, threads, onGpu_, ranks_.size()) : EwaldChoice{})[chooser];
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
    const std::vector<std::optional<int>> gpus = ranks_.areThreads() ? ranks_.gather(gpu) : std::vector{gpu};
    const auto domainsOnGpu = static_cast<int>(std::ranges::count(gpus, gpu));
    std::optional<int> smShare;
    if (options.domains.splitsMultiprocessors && domainsOnGpu > 1)
        smShare = static_cast<int>(std::count(gpus.begin(), gpus.begin() + ranks_.index(), gpu));
    membership_.admit([&](std::size_t spareBytes) {
        backend_ = makeBackend(
            {model_, forces_, lists_->plan(), ranks_.size() > 1 ? &decomposition_ : nullptr},
            {.gpu = gpu,
             .threads = threads,
             .reproducible = options.reproducible,
             // Timing a mesh says nothing while other members use the GPU.
             .tunePme = tunes && !options.reproducible && !exchange_ && !membership_.sharesGpu && ranks_.size() == 1,
             .graphs = options.graphs,
             .timesKernels = options.timesKernels,
             .isShared = membership_.sharesGpu,
             .domainsOnGpu = domainsOnGpu,
             .smShare = smShare,
             .spareBytes = spareBytes});
    });
    if (exchange_) membership_.coupled->barrier(); // No member touches a file unless all can run.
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
        if (dynamic_cast<const CommonError*>(&error) != nullptr) throw;
        throw Error("{}", message);
    }
}

void Simulation::start(const ProcessReport& process) {
    outputs_.emplace(files_, model_.input, membership_.show);
    if (restart_) outputs_->resume(*restart_, *job_.options.checkpoints.input);
    run_.emplace(Run{job_.options, model_, forces_.registry, *lists_, *backend_, *outputs_, ranks_, monitor_,
                     membership_, exchange_.get(), onGpu_});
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
