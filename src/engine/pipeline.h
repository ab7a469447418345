// The Backend of a rank: keeps one batch queued while the host takes the results of the one before, and repairs
// overflows.
#pragma once

#include <optional>

#include "engine/batch_results.h"
#include "engine/stepper.h"

namespace mdmini {

/// Throws Unstable if the incident has happened.
void requireSound(const Incident& incident, const Model& model, const ListPlan& plan);

template <ComputeDevice Device> class Pipeline final : public Backend {
public:
    Pipeline(const BackendJob& job, const DeviceOptions& options)
        : ranks_(job.decomposition != nullptr ? job.decomposition->ranks : alone_), device_(options),
          transport_(connect(job.decomposition)), global_(device_, job, transport_.get(), options.reproducible) {
        stepper_.setBox(job.model.input.box);
        sortUntilFit();
        arrays_.allocateLists();
    }

    void makeCurrent() override { device_.makeCurrent(); }

    void run(const Batch& batch, Observer& observer) override {
        const bool searches = batch.steps.front().search;
        if (hasDomains() || std::ranges::any_of(batch.steps, &StepWork::onHost)) runOnce(batch, observer, searches);
        else runAhead(batch, observer, searches);
        turn_ = 1 - turn_;
    }

    void drain(Observer& observer) override {
        const Incident incident = earliestOfRanks(results_[1 - turn_].await(device_));
        results_[1 - turn_].deliver(observer, ranks_, incident);
        requireSound(incident);
    }

    void prepareStart() override { stepper_.prepareStart(); }

    void resume(const State& state) override {
        stepper_.setBox(state.box);
        if (hasDomains()) adopt(homeAtomsOf(state.x, state.v)); // This moves the atoms, so the home ones change.
        stepper_.resume(state, homeAtomsOf(state.x, state.v));
    }

    State state() override {
        if (!isUnstable_) stepper_.saveState(); // A device knows only of its own incidents.
        State state = stepper_.savedState();
        Frame atoms = collect(arrays_.atoms.saved());
        state.x = std::move(atoms.x);
        state.v = std::move(atoms.v);
        return state;
    }

    DMat3 box() override { return global_.coupling.box(); }

    void replan(const ListPlan& plan) override {
        global_.replan(plan);
        arrays_.allocateLists();
    }

    void setPositions(const Frame& frame) override {
        stepper_.setBox(frame.box.as<double>());
        adopt(homeAtomsOf(frame.x, global_.model.input.v));
    }

    void setProgress(std::int64_t step, const Lambdas& lambdas) override { global_.setProgress(step, lambdas); }

    void keepAsBest() override {
        if (best_.view().room != arrays_.atoms.home().items().room || hasDomains())
            best_ = arrays_.atoms.makeSnapshot();
        arrays_.atoms.save(best_);
    }

    void descend(float scale, const std::vector<Vec3>& direction) override {
        if (hasDomains()) adopt(best_.download());
        else arrays_.atoms.restore(best_);
        stepper_.descend(scale, direction);
    }

    Frame bestFrame() override {
        Frame frame = collect(best_);
        frame.box = global_.model.input.box.template as<float>();
        frame.f.swap(frame.v);
        return frame;
    }

    Timings& timings() override {
        if (hasDomains()) transport_->noteTraffic();
        return device_.timings();
    }
    Load load() override {
        return {arrays_.atoms.home().count(), arrays_.atoms.halo().count(), arrays_.pairs.countPairs(),
                global_.listOverflows};
    }
    std::vector<std::string> describe() const override { return interactions_.describe(); }

private:
    std::unique_ptr<Transport> connect(const Decomposition* split) {
        if (split == nullptr) return {};
        return std::make_unique<typename Loops<Device>::Transport>(device_, ranks_, split->options.transport);
    }
    bool hasDomains() const { return transport_ != nullptr; }

    /// Queues the steps before the host knows whether the lists fit, since the device would otherwise idle at every
    /// search. If they did not fit, the steps are repeated.
    void runAhead(const Batch& batch, Observer& observer, bool searches) {
        while (true) {
            device_.beginBatch();
            if (searches) queueSearch();
            queueSteps(batch);
            drain(observer);
            if (!searches || !enlargeLists(awaitSearch())) return;
            stepper_.rewind();
        }
    }

    /// Starts the steps only once their search is known to fit. A domain that has overflowed lacks atoms, and steps in
    /// which the host takes part cannot be repeated. A search must not save a state that is unsound on any rank.
    void runOnce(const Batch& batch, Observer& observer, bool searches) {
        if (std::ranges::any_of(batch.steps, &StepWork::onHost) ||
            (searches && earliestOfRanks(results_[1 - turn_].await(device_)).happened()))
            drain(observer);
        device_.beginBatch();
        for (bool fits = !searches; !fits;) {
            queueSearch();
            fits = confirmSearch(observer);
        }
        queueSteps(batch);
        drain(observer);
    }

    void queueSteps(const Batch& batch) {
        if (std::ranges::any_of(batch.steps, &StepWork::onHost)) stepper_.runBatch(batch);
        else device_.replay(batch.steps, [&] { stepper_.runBatch(batch); });
        results_[turn_].send(device_, arrays_, batch);
    }

    void queueSearch() {
        device_.replay({}, [&] { stepper_.search(); });
        device_.fetch(status_, global_.status, 1);
        device_.record(searched_);
    }

    Status awaitSearch() {
        device_.wait(searched_);
        return *status_.data();
    }

    /// Returns whether the search has fitted on all ranks, and otherwise makes room.
    bool confirmSearch(Observer& observer) {
        const Status status = awaitSearch();
        if (!hasDomains()) return !enlargeLists(status);
        if (const Incident incident = earliestOfRanks(status.incident); incident.happened()) {
            drain(observer);
            requireSound(incident);
        }
        const bool isFirst = !std::exchange(hasSearched_, true); // It gives up the room of the first migration.
        if (ranks_.all(!isFirst && status.domainOverflowed == 0 && !status.listsOverflowed())) return true;
        device_.forgetRecordings();
        if (ranks_.all(!isFirst && status.domainOverflowed == 0)) enlargeLists(status);
        else refit(arrays_.atoms.saved().download());
        return false;
    }

    /// If the search that gave `status` overflowed a list, this enlarges the lists and returns true.
    bool enlargeLists(const Status& status) {
        if (!status.listsOverflowed()) return false;
        global_.capacity = grownCapacity(global_.capacity, status.capacityNeeded);
        ++global_.listOverflows;
        device_.forgetRecordings();
        arrays_.allocateLists();
        clearOverflows(status);
        return true;
    }

    void clearOverflows(Status status) {
        status.capacityNeeded = {};
        status.domainOverflowed = 0;
        device_.upload(global_.status, std::vector{status});
    }

    /// Makes these atoms, which are whole update groups, the saved and the current ones.
    void adopt(const HeldAtoms& atoms) {
        arrays_.atoms.saved().upload(atoms);
        if (sortUntilFit()) arrays_.allocateLists();
    }

    void refit(const HeldAtoms& saved) {
        arrays_.fit(saved);
        clearOverflows(device_.download(global_.status).front());
        sortUntilFit();
        arrays_.allocateLists();
    }

    /// Sorts the saved atoms, and returns whether any rank has needed more room.
    bool sortUntilFit() {
        for (bool hasGrown = false;; hasGrown = true) {
            stepper_.sortSavedAtoms();
            if (!hasDomains()) return false;
            const Status status = device_.download(global_.status).front();
            if (ranks_.all(status.domainOverflowed == 0)) return hasGrown;
            device_.forgetRecordings();
            arrays_.fit(arrays_.atoms.saved().download());
            clearOverflows(status);
        }
    }

    HeldAtoms homeAtomsOf(const std::vector<Vec3>& x, const std::vector<Vec3>& v) {
        return HeldAtoms::of(downloadItems(device_, arrays_.atoms.home().items()), x, v, global_.model.atoms);
    }

    /// Returns the positions and velocities in every rank's snapshot.
    Frame collect(const Snapshot<Device>& snapshot) {
        const HeldAtoms held = snapshot.download();
        Frame frame;
        frame.x.resize(held.atoms.size());
        frame.v.resize(held.atoms.size());
        std::ranges::transform(held.xq, frame.x.begin(), &Float4::xyz);
        std::ranges::transform(held.v, frame.v.begin(), &Float4::xyz);
        return collectFrame(ranks_, std::move(frame), held.atoms);
    }

    Incident earliestOfRanks(const Incident& own) {
        if (!hasDomains()) return own;
        transport_->requireDelivered();
        return std::ranges::max(ranks_.gather(own), {},
                                [](const Incident& i) { return std::tuple(i.earliness, i.trouble, i.worst); });
    }

    void requireSound(const Incident& incident) {
        isUnstable_ = incident.happened();
        mdmini::requireSound(incident, global_.model, global_.plan);
    }

    Ranks alone_;
    Ranks& ranks_;
    Device device_;
    std::unique_ptr<Transport> transport_;
    GlobalState<Device> global_;
    DomainArrays<Device> arrays_{global_};
    Interactions<Device> interactions_{arrays_};
    Stepper<Device> stepper_{arrays_, interactions_};
    Snapshot<Device> best_; // A minimiser's best state has forces in place of velocities.

    typename Device::template Mirror<Status> status_;
    typename Device::Event searched_;
    std::array<BatchResults<Device>, 2> results_;
    int turn_ = 0;
    bool isUnstable_ = false, hasSearched_ = false;
};

} // namespace mdmini
