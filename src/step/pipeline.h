// A Backend for any device: keeps one batch queued while the host takes the results of the one before.
#pragma once

#include <optional>
#include <utility>

#include "step/backend.h"
#include "step/stepper.h"

namespace mdmini {

/// Throws if the search before `step` found an atom lost or the box too small.
void requireHealthy(const Status& status, std::int64_t step, const Model& model, const ListPlan& plan);
/// From the layout that CaptureFrame writes.
Frame unpackFrame(const Vec3* captured, StepWork work, std::size_t atomCount);

template <class Device> class Pipeline final : public Backend {
public:
    Pipeline(const Model& model, const ListPlan& plan, const typename Device::Options& options)
        : device_(options), storage_(model, plan), forces_(device_, storage_), stepper_(device_, storage_, forces_) {
        stepper_.adoptSavedPositions(model.input.box);
    }

    void run(const Batch& batch, Observer& observer) override {
        // The steps are queued before the host knows whether the lists fit, or the device would idle at every search.
        const bool searches = batch.steps.front().search;
        do {
            device_.beginBatch();
            if (searches) queueSearch();
            device_.replay(batch.steps, [&] { stepper_.runSteps(batch.steps); });
            queueResults(batch, parcels_[turn_]);
            deliver(parcels_[1 - turn_], observer);
        } while (searches && !confirmSearch(batch.firstStep));
        turn_ = 1 - turn_;
    }

    void drain(Observer& observer) override { deliver(parcels_[1 - turn_], observer); }

    void prepareStart() override { stepper_.prepareStart(); }

    void setPositions(const Frame& frame) override {
        device_.upload(storage_.saved.xq, packAll(frame.x, storage_.model.atoms.charge));
        stepper_.adoptSavedPositions(frame.box.as<double>());
    }

    void keepAsBest() override {
        if (!best_) best_ = {{"best positions", storage_.atomCount}, {"best forces", storage_.atomCount}};
        stepper_.save(*best_);
    }

    void descend(float scale) override { stepper_.descend(best_.value(), scale); }

    Frame bestFrame() override {
        Frame frame;
        frame.box = storage_.model.input.box.template as<float>();
        for (const Float4& xq : device_.download(best_.value().xq)) frame.x.push_back(xq.xyz());
        for (const Float4& force : device_.download(best_.value().v)) frame.f.push_back(force.xyz());
        return frame;
    }

    Timings& timings() override { return device_.timings(); }
    std::vector<std::string> describe() const override { return forces_.describe(); }

private:
    template <class T> using Mirror = typename Device::template Mirror<T>;

    /// The results of one batch, on their way to the host.
    struct Parcel {
        Batch batch;
        Mirror<Report> reports;
        Mirror<BathReport> bathReports;
        Mirror<Vec3> frame;
        typename Device::Event arrived;
    };

    void queueSearch() {
        device_.replay({}, [&] { stepper_.search(); });
        device_.fetch(status_, storage_.status, 1);
        device_.record(searched_);
    }

    /// If a list overflowed: enlarges the lists, rewinds to the search and returns false.
    bool confirmSearch(std::int64_t step) {
        device_.wait(searched_);
        const Status status = status_.data()[0];
        requireHealthy(status, step, storage_.model, storage_.plan);
        if (status.maskedEntriesNeeded + status.otherEntriesNeeded == 0) return true;

        device_.forgetRecordings();
        const auto grown = [](int capacity, int needed) { return needed > capacity ? needed + needed / 6 : capacity; };
        storage_.resizeLists(grown(storage_.maskedCapacity, status.maskedEntriesNeeded),
                             grown(storage_.otherCapacity, status.otherEntriesNeeded));
        Status cleared{};
        cleared.constraintFailures = status.constraintFailures;
        device_.upload(storage_.status, std::vector{cleared});
        stepper_.rewind();
        return false;
    }

    void queueResults(const Batch& batch, Parcel& parcel) {
        parcel.batch = batch;
        const std::size_t reports = std::ranges::count(batch.steps, true, &StepWork::report);
        device_.fetch(parcel.reports, storage_.reports, reports);
        device_.fetch(parcel.bathReports, storage_.bathReports, reports * storage_.baths.size());
        if (const auto framed = std::ranges::find_if(batch.steps, &StepWork::hasFrame); framed != batch.steps.end())
            device_.fetch(parcel.frame, storage_.frame, CaptureFrame::length(*framed, storage_.atomCount));
        device_.record(parcel.arrived);
    }

    void deliver(Parcel& parcel, Observer& observer) {
        const Batch batch = std::exchange(parcel.batch, {});
        if (batch.steps.empty()) return;
        device_.wait(parcel.arrived);
        const std::size_t bathCount = storage_.baths.size();
        std::size_t reports = 0;
        std::int64_t step = batch.firstStep;
        for (const StepWork work : batch.steps) {
            if (work.hasFrame()) {
                Frame frame = unpackFrame(parcel.frame.data(), work, storage_.atomCount);
                frame.step = step;
                observer.onFrame(std::move(frame));
            }
            if (work.report) {
                observer.onReport(step, parcel.reports.data()[reports],
                                  {parcel.bathReports.data() + reports * bathCount, bathCount});
                ++reports;
            }
            ++step;
        }
    }

    Device device_;
    Storage<Device> storage_;
    typename Device::Forces forces_;
    Stepper<Device> stepper_;
    std::optional<typename Storage<Device>::Snapshot> best_;

    Mirror<Status> status_;
    typename Device::Event searched_;
    std::array<Parcel, 2> parcels_;
    int turn_ = 0;
};

} // namespace mdmini
