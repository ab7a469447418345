// This file has the lists of atoms that a rank sends to the others.
#pragma once

#include "atoms/selection.h"
#include "atoms/send_lists.h"
#include "comm/transport.h"

namespace mdmini {

/// A Mailing is the atoms that go to each rank, and those that come from each. Every message has a fixed room, all of
/// which travels, since the host never learns the counts unless one overflows. Its methods are collective.
template <ComputeDevice Device> class Mailing {
public:
    Mailing(Device& device, Ranks& ranks, Transport& transport)
        : device_(device), ranks_(ranks), transport_(transport) {
        allocate();
    }

    const std::vector<int>& rooms() const { return sentRooms_; }
    int sentRoom() const { return static_cast<int>(sent_.size()); }
    int receivedRoom() const { return static_cast<int>(received_.size()); }
    // These two point into the device's memory.
    int* sent() const { return sent_.data(); }
    int* received() const { return received_.data(); }

    /// Empties the lists, and returns them.
    SendLists start(Status* status) const {
        device_.forEach(ranks_.size(), FillWith{counts_.data(), 0});
        device_.forEach(sentRoom(), FillWith{sent(), -1});
        return {ranks_.size(), starts_.data(), counts_.data(), sent(), status};
    }
    void sendLists() const { transport_.exchange(sent(), received(), routeFor(sizeof(int))); }
    /// Sends a value for each listed atom; see PackValues.
    void send(const Float4* values, const int* slotOf, Float4* arrivals) const {
        device_.forEach(sentRoom(), PackValues{sent(), slotOf, values, packed_.data()});
        transport_.exchange(packed_.data(), arrivals, routeFor(sizeof(Float4)));
    }

    /// Makes room for the last lists, and at least `least[rank]`. Returns whether any rank's had overflowed. The lists
    /// are lost, and graphs must have been dropped.
    bool fit(const std::vector<int>& least) {
        constexpr double drift = 0.08;
        const std::vector<int> counts = device_.download(counts_);
        bool haveFitted = true;
        for (int rank = 0; rank < ranks_.size(); ++rank) {
            haveFitted = haveFitted && counts[rank] <= sentRooms_[rank];
            sentRooms_[rank] = roundUp(std::max(roomFor(counts[rank], drift), least[rank]), 4); // Fours are aligned.
        }
        allocate();
        return !ranks_.all(haveFitted);
    }

private:
    Route routeFor(std::size_t itemBytes) const { return Route::packed(sentRooms_, receivedRooms_, itemBytes); }

    void allocate() {
        receivedRooms_ = ranks_.swapItems(sentRooms_);
        std::vector<int> starts{0};
        std::partial_sum(sentRooms_.begin(), sentRooms_.end(), std::back_inserter(starts));
        starts_ = {device_, "starts of messages", starts};
        sent_ = {device_, "atoms to send", starts.back()};
        packed_ = {device_, "values to send", starts.back()};
        received_ = {device_, "atoms received", std::reduce(receivedRooms_.begin(), receivedRooms_.end())};
    }

    Device& device_;
    Ranks& ranks_;
    Transport& transport_;
    std::vector<int> sentRooms_ = std::vector<int>(ranks_.size()), receivedRooms_;
    ArrayOn<Device, int> counts_{device_, "lengths of messages", ranks_.size()}, starts_, sent_, received_;
    ArrayOn<Device, Float4> packed_;
};

} // namespace mdmini
