// The Backend of a single rank: keeps one batch queued while the host takes the results of the one before.
#pragma once

#include <optional>

#include "engine/batch_results.h"
#include "engine/stepper.h"

namespace mdmini {

/// Throws Unstable if the incident has happened.
void requireSound(const Incident& incident, const Model& model, const ListPlan& plan);

/// If the search that gave `status` overflowed a list: enlarges the lists, clears the flags and returns true.
template <class Device>
bool enlargeLists(Device& device, Commons<Device>& commons, Storage<Device>& storage, Status status) {
    if (!status.listsOverflowed()) return false;
    commons.room = grownRoom(commons.room, status.roomNeeded);
    device.forgetRecordings();
    storage.allocateLists();
    status.roomNeeded = {};
    device.upload(commons.status, std::vector{status});
    return true;
}

template <class Device> class Pipeline final : public Backend {
public:
    Pipeline(const Model& model, const ListPlan& plan, const typename Device::Options& options)
        : device_(options), commons_(model, plan, options.reproducible), storage_(commons_, Share::wholeSystem(model)),
          interactions_(device_, storage_), stepper_(device_, storage_, interactions_) {
        stepper_.adoptSavedPositions(model.input.box);
    }

    void run(const Batch& batch, Observer& observer) override {
        // The steps are queued before the host knows whether the lists fit, or the device would idle at every search.
        const bool searches = batch.steps.front().search;
        do {
            device_.beginBatch();
            if (searches) queueSearch();
            device_.replay(batch.steps, [&] { stepper_.runSteps(batch.steps); });
            parcels_[turn_].send(device_, storage_, batch);
            drain(observer);
        } while (searches && !confirmSearch());
        turn_ = 1 - turn_;
    }

    void drain(Observer& observer) override {
        const Incident incident = parcels_[1 - turn_].await(device_);
        parcels_[1 - turn_].deliver(observer, incident);
        requireSound(incident, commons_.model, commons_.plan);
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

    void replan(const ListPlan& plan) override {
        commons_.replan(device_, plan);
        storage_.allocateLists();
    }

    void setPositions(const Frame& frame) override { adopt(frame.x, frame.box.as<double>()); }

    void keepAsBest() override {
        if (!best_) best_ = {{"best positions", storage_.localCount}, {"best forces", storage_.localCount}};
        stepper_.save(*best_);
    }

    void descend(float scale) override {
        stepper_.restore(best_.value());
        stepper_.descend(scale);
    }

    Frame bestFrame() override {
        Frame frame;
        frame.box = commons_.model.input.box.template as<float>();
        for (const Float4& xq : device_.download(best_.value().xq)) frame.x.push_back(xq.xyz());
        for (const Float4& force : device_.download(best_.value().v)) frame.f.push_back(force.xyz());
        return frame;
    }

    Timings& timings() override { return device_.timings(); }
    Load load() override { return {storage_.homeCount, 0, countPairs(device_, storage_)}; }
    std::vector<std::string> describe() const override { return interactions_.describe(); }

private:
    void adopt(const std::vector<Vec3>& x, const DMat3& box) {
        device_.upload(storage_.saved.xq, packAll(x, commons_.model.atoms.charge));
        stepper_.adoptSavedPositions(box);
    }

    void queueSearch() {
        device_.replay({}, [&] {
            stepper_.prepareBox();
            stepper_.search();
        });
        device_.fetch(status_, commons_.status, 1);
        device_.record(searched_);
    }

    /// If a list overflowed: enlarges the lists, rewinds to the search and returns false.
    bool confirmSearch() {
        device_.wait(searched_);
        if (!enlargeLists(device_, commons_, storage_, *status_.data())) return true;
        stepper_.rewind();
        return false;
    }

    Device device_;
    Commons<Device> commons_;
    Storage<Device> storage_;
    WholeInteractions<Device> interactions_;
    Stepper<Device> stepper_;
    std::optional<typename Storage<Device>::Snapshot> best_;

    typename Device::template Mirror<Status> status_;
    typename Device::Event searched_;
    std::array<Parcel<Device>, 2> parcels_;
    int turn_ = 0;
};

} // namespace mdmini
