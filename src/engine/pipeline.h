// The Backend of a single rank: keeps one batch queued while the host takes the results of the one before.
#pragma once

#include <optional>

#include "engine/batch_results.h"
#include "engine/stepper.h"

namespace mdmini {

/// Throws Unstable if the incident has happened.
void requireSound(const Incident& incident, const Model& model, const ListPlan& plan);

/// If the search that gave `status` overflowed a list, this enlarges the lists, clears the flags and returns true.
template <ComputeDevice Device>
bool enlargeLists(GlobalState<Device>& global, DomainArrays<Device>& arrays, Status status) {
    if (!status.listsOverflowed()) return false;
    global.capacity = grownCapacity(global.capacity, status.capacityNeeded);
    ++global.listOverflows;
    global.device.forgetRecordings();
    arrays.allocateLists();
    status.capacityNeeded = {};
    global.device.upload(global.status, std::vector{status});
    return true;
}

template <ComputeDevice Device> class Pipeline final : public Backend {
public:
    Pipeline(const BackendJob& job, const DeviceOptions& options)
        : device_(options), global_(device_, job, options.reproducible),
          arrays_(global_, Domain::wholeSystem(job.model)), interactions_(device_, arrays_),
          stepper_(arrays_, interactions_) {
        stepper_.adoptSavedPositions(job.model.input.box);
    }

    void makeCurrent() override { device_.makeCurrent(); }

    void run(const Batch& batch, Observer& observer) override {
        const bool searches = batch.steps.front().search;
        if (std::ranges::any_of(batch.steps, &StepWork::onHost)) runOnce(batch, observer, searches);
        else runAhead(batch, observer, searches);
        turn_ = 1 - turn_;
    }

    void drain(Observer& observer) override {
        const Incident incident = results_[1 - turn_].await(device_);
        results_[1 - turn_].deliver(observer, incident);
        requireSound(incident, global_.model, global_.plan);
    }

    void prepareStart() override { stepper_.prepareStart(); }

    void resume(const State& state) override {
        adopt(state.x, state.box);
        stepper_.resume(state, state.x, state.v);
    }

    State state() override {
        stepper_.saveState();
        return stepper_.savedState();
    }

    DMat3 box() override { return global_.coupling.box(); }

    void replan(const ListPlan& plan) override {
        global_.replan(plan);
        arrays_.allocateLists();
    }

    void setPositions(const Frame& frame) override { adopt(frame.x, frame.box.as<double>()); }

    void setProgress(std::int64_t step, const Lambdas& lambdas) override { global_.setProgress(step, lambdas); }

    void keepAsBest() override {
        if (!best_) best_ = arrays_.atoms.makeSnapshot();
        arrays_.atoms.save(*best_);
    }

    void descend(float scale, const std::vector<Vec3>& direction) override {
        arrays_.atoms.restore(best_.value());
        stepper_.descend(scale, direction);
    }

    Frame bestFrame() override {
        Frame frame;
        frame.box = global_.model.input.box.template as<float>();
        for (const Float4& xq : device_.download(best_.value().xq)) frame.x.push_back(xq.xyz());
        for (const Float4& force : device_.download(best_.value().v)) frame.f.push_back(force.xyz());
        return frame;
    }

    Timings& timings() override { return device_.timings(); }
    Load load() override { return {arrays_.domain.homeCount, 0, arrays_.pairs.countPairs(), global_.listOverflows}; }
    std::vector<std::string> describe() const override { return interactions_.describe(); }

private:
    /// Queues the steps before the host knows whether the lists fit, since the device would otherwise idle at every
    /// search. If they did not fit, the steps are repeated.
    void runAhead(const Batch& batch, Observer& observer, bool searches) {
        do {
            device_.beginBatch();
            if (searches) queueSearch();
            device_.replay(batch.steps, [&] { stepper_.runBatch(batch); });
            results_[turn_].send(device_, arrays_, batch);
            drain(observer);
        } while (searches && !confirmSearch());
    }

    /// The host takes part in these steps, so they start only once all before them is known to be sound.
    void runOnce(const Batch& batch, Observer& observer, bool searches) {
        drain(observer);
        device_.beginBatch();
        for (bool fits = !searches; !fits; fits = confirmSearch()) queueSearch();
        stepper_.runBatch(batch);
        results_[turn_].send(device_, arrays_, batch);
    }

    void adopt(const std::vector<Vec3>& x, const DMat3& box) {
        device_.upload(arrays_.atoms.saved().xq, packAll(x, global_.model.atoms.plainCharges()));
        stepper_.adoptSavedPositions(box);
    }

    void queueSearch() {
        device_.replay({}, [&] {
            stepper_.prepareBox();
            stepper_.search();
        });
        device_.fetch(status_, global_.status, 1);
        device_.record(searched_);
    }

    /// If a list overflowed, this enlarges the lists, rewinds to the search and returns false.
    bool confirmSearch() {
        device_.wait(searched_);
        if (!enlargeLists(global_, arrays_, *status_.data())) return true;
        stepper_.rewind();
        return false;
    }

    Device device_;
    GlobalState<Device> global_;
    DomainArrays<Device> arrays_;
    WholeInteractions<Device> interactions_;
    Stepper<Device> stepper_;
    std::optional<Snapshot<Device>> best_; // A minimiser's best state has forces in place of velocities.

    typename Device::template Mirror<Status> status_;
    typename Device::Event searched_;
    std::array<BatchResults<Device>, 2> results_;
    int turn_ = 0;
};

} // namespace mdmini
