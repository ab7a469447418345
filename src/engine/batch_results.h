// Brings the results of a batch from the device to the host.
#pragma once

#include <utility>

#include "engine/collector.h"
#include "engine/domain_arrays.h"

namespace mdmini {

/// Makes a frame from the layout that CaptureFrame writes.
Frame unpackFrame(const Vec3* captured, StepWork work, std::size_t atomCount, std::size_t room);

/// The results of one batch, on their way to the host.
template <ComputeDevice Device> class BatchResults {
public:
    /// Queues the copies behind the batch's steps.
    void send(Device& device, const DomainArrays<Device>& arrays, const Batch& batch) {
        batch_ = batch;
        const Items home = arrays.atoms.home().items();
        room_ = home.room;
        const std::size_t reports = std::ranges::count(batch.steps, true, &StepWork::report);
        reports_.fetch(arrays.global.coupling, reports);
        termValues_.fetch(arrays.global.terms, reports);
        if (const auto framed = std::ranges::find_if(batch.steps, &StepWork::hasFrame); framed != batch.steps.end()) {
            device.fetch(frame_, arrays.frame, CaptureFrame::length(*framed, room_));
            if (arrays.partition) arrays.atoms.home().fetch(homeAtoms_, homeCount_);
        }
        device.fetch(status_, arrays.global.status, 1);
        device.record(arrived_);
    }

    /// Waits for what was sent, if anything.
    Incident await(Device& device) {
        if (batch_.steps.empty()) return {};
        device.wait(arrived_);
        return status_.data()->incident;
    }

    /// Hands over the results of the steps before the incident, joined with those of the other ranks.
    void deliver(Observer& observer, Ranks& ranks, const Incident& incident) {
        const Batch batch = std::exchange(batch_, {});
        std::size_t reports = 0;
        std::int64_t step = batch.firstStep;
        for (const StepWork work : batch.steps) {
            if (step >= incident.step()) return;
            if (work.hasFrame()) {
                const bool isAlone = ranks.size() == 1;
                const std::span<const int> atoms(homeAtoms_.data(), isAlone ? 0 : homeCount_.data()[0]);
                Frame frame = unpackFrame(frame_.data(), work, isAlone ? room_ : atoms.size(), room_);
                frame.step = step;
                observer.onFrame(collectFrame(ranks, std::move(frame), atoms));
            }
            if (work.report) {
                Report report = reports_.at(reports);
                report.terms = termValues_.at(reports++);
                observer.onReport(step, collectReport(ranks, std::move(report)));
            }
            ++step;
        }
    }

private:
    template <class T> using Mirror = typename Device::template Mirror<T>;

    Batch batch_;
    std::size_t room_ = 0;
    typename CouplingArrays<Device>::Reports reports_;
    typename TermArrays<Device>::Reports termValues_;
    Mirror<Vec3> frame_;
    Mirror<int> homeAtoms_, homeCount_;
    Mirror<Status> status_;
    typename Device::Event arrived_;
};

} // namespace mdmini
