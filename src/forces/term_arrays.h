// What force terms have registered, on a device.
#pragma once

#include "atoms/copies.h"
#include "device/device.h"
#include "forces/term_registry.h"

namespace mdmini {

template <ComputeDevice Device> class TermArrays {
public:
    /// `totals` are those of the global sums, in the device's memory.
    TermArrays(Device& device, const TermRegistry& registry, const double* totals, const Status* status)
        : device_(device), registry_(registry), totals_(totals), status_(status) {
        for (const std::vector<std::byte>& table : registry.tables)
            tables_.emplace_back(device, "force term's table", table);
        for (const std::size_t bytes : registry.mailboxBytes) mailboxes_.emplace_back(bytes);
    }

    double* state() const { return state_.data(); }
    void* table(int index) const { return tables_.at(index).data(); }
    void* mailbox(int index) const { return mailboxes_.at(index).data(); }
    void mark() const { device_.record(mark_); }
    void waitForMark() const { device_.wait(mark_); }

    /// Copies the sums and the state into the batch's report number `report`.
    void fillReport(int report) const {
        const Span columns = registry_.columns;
        double* values = reports_.data() + report * reportLength();
        copyWords(device_, values, totals_ + columns.begin, columns.size());
        copyWords(device_, values + columns.size(), state(), stateLength());
    }

    // The state is saved at every search, and steps are repeated from there if a list overflows.
    void save() const { saveArray(device_, saved_, state_, status_); }
    void rewind() const { device_.copy(state_, saved_); }
    /// Waits for the device.
    void getSaved(State& to) const { registry_.splitState(device_.download(saved_), to); }
    void setSaved(const State& from) const { device_.upload(saved_, registry_.joinState(from)); }

    /// The values of a batch's reports, on their way to the host.
    class Reports {
    public:
        void fetch(const TermArrays& from, std::size_t count) {
            columns_ = from.registry_.columns;
            length_ = from.reportLength();
            from.device_.fetch(values_, from.reports_, count * length_);
        }
        TermValues at(std::size_t index) const {
            const double* first = values_.data() + index * length_;
            return {columns_, {first, first + length_}};
        }

    private:
        Span columns_{};
        std::size_t length_ = 0;
        typename Device::template Mirror<double> values_;
    };

private:
    int stateLength() const { return static_cast<int>(registry_.initialState.size()); }
    std::size_t reportLength() const { return registry_.columns.size() + stateLength(); }

    Device& device_;
    const TermRegistry& registry_;
    const double* totals_;
    const Status* status_;
    ArrayOn<Device, double> state_{device_, "force terms' state", registry_.initialState};
    ArrayOn<Device, double> saved_{device_, "force terms' saved state", registry_.initialState};
    ArrayOn<Device, double> reports_{device_, "force terms' reports", Batch::maxSteps* reportLength()};
    std::vector<ArrayOn<Device, std::byte>> tables_;
    mutable std::vector<typename Device::template Mirror<std::byte>> mailboxes_;
    typename Device::Event mark_;
};

} // namespace mdmini
