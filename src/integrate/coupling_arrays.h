// The box, the thermostats and the barostat on a device, with their saved state and their reports.
#pragma once

#include "atoms/copies.h"
#include "device/device.h"
#include "integrate/coupling.h"

namespace mdmini {

template <ComputeDevice Device> class CouplingArrays {
public:
    /// `totals` are those of the global sums, in the device's memory.
    CouplingArrays(Device& device, const Model& model, double listRadius, const double* totals, Status* status)
        : device_(device), model_(model), totals_(totals), status_(status) {
        setListRadius(listRadius);
    }

    /// The box must stay wide enough for pair lists of this radius.
    void setListRadius(double radius) { device_.upload(settings_, std::vector{makeCouplingSettings(model_, radius)}); }

    Coupling view() const {
        return {.settings = settings_.data(),
                .state = state_.data(),
                .baths = baths_.data(),
                .comGroups = comGroups_.data(),
                .annealing = annealing_.data(),
                .annealingPoints = annealingPoints_.data(),
                .totals = totals_,
                .cell = cell_.data(),
                .status = status_};
    }
    /// The result points into the device's memory.
    UniformTerms* uniformTerms() const { return &settings_.data()->uniform; }
    /// Returns those of all atoms, on the device, or null.
    const Vec3* accelerations() const { return accelerations_.size() > 0 ? accelerations_.data() : nullptr; }
    bool anneals() const { return annealingPoints_.size() > 0; }
    /// Waits for the device.
    DMat3 box() const { return device_.download(state_).front().box; }

    /// Ends a step, and on an energy step fills the batch's report number `report`.
    void closeStep(StepWork work, int offset, int report) const {
        device_.forEach(
            1, CloseStep{view(), work, offset, reports_.data() + report, bathReports_.data() + report * baths_.size()});
    }

    // The state is saved at every search, and steps are repeated from there if a list overflows.
    void save() const {
        saveArray(device_, savedState_, state_, status_);
        saveArray(device_, savedBaths_, baths_, status_);
    }
    void rewind() const {
        device_.copy(state_, savedState_);
        device_.copy(baths_, savedBaths_);
    }
    /// Waits for the device. The result has no atoms.
    State saved() const { return stateOf(device_.download(savedState_).front(), device_.download(savedBaths_)); }
    void setSaved(const State& state) const {
        CouplingState coupling = couplingOf(state);
        if (parameters().cosAcceleration == 0)
            coupling.cosineAmplitude = 0; // The checkpoint may be from another input.
        device_.upload(savedState_, std::vector{coupling});
        device_.upload(savedBaths_, bathsOf(state, parameters()));
    }

    /// The reports of a batch, on their way to the host.
    class Reports {
    public:
        void fetch(const CouplingArrays& from, std::size_t count) {
            bathCount_ = from.baths_.size();
            from.device_.fetch(reports_, from.reports_, count);
            from.device_.fetch(baths_, from.bathReports_, count * bathCount_);
        }
        Report at(std::size_t index) const {
            const BathReport* first = baths_.data() + index * bathCount_;
            return {reports_.data()[index], {first, first + bathCount_}};
        }

    private:
        std::size_t bathCount_ = 0;
        typename Device::template Mirror<Measurements> reports_;
        typename Device::template Mirror<BathReport> baths_;
    };

private:
    template <class T> using Array = ArrayOn<Device, T>;

    const Parameters& parameters() const { return model_.input.parameters; }

    Device& device_;
    const Model& model_;
    const double* totals_;
    Status* status_;

    Array<Cell> cell_{device_, "box", 1};
    Array<CouplingSettings> settings_{device_, "coupling settings", 1};
    Array<CouplingState> state_{device_, "coupling state", std::vector{makeCouplingState(model_.input)}};
    Array<HeatBath> baths_{device_, "heat baths", makeHeatBaths(parameters())};
    Array<ComGroup> comGroups_{device_, "centre-of-mass groups", makeComGroups(model_)};
    Array<Vec3> accelerations_{device_, "accelerations", makeAccelerations(model_.input)};
    Array<AnnealingPlan> annealing_{device_, "annealing plans", makeAnnealingPlans(parameters())};
    Array<AnnealingPoint> annealingPoints_{device_, "annealing points", makeAnnealingPoints(parameters())};

    Array<CouplingState> savedState_{device_, "saved coupling state", 1};
    Array<HeatBath> savedBaths_{device_, "saved heat baths", baths_.size()};

    // A batch's reports are in the order of their steps. An energy step without one uses the next place as scratch.
    Array<Measurements> reports_{device_, "reports", Batch::maxSteps + 1};
    Array<BathReport> bathReports_{device_, "bath reports", reports_.size() * baths_.size()};
};

} // namespace mdmini
