// A counting sort, by which atoms are put into clusters and into the bricks of the PME mesh.
#pragma once

#include "device/device.h"

namespace mdmini {

/// Bins groups items by the high bits of their keys. The order within a bin depends on timing.
struct Bins {
    static constexpr unsigned noKey = ~0U; // Such an item is left out.

    unsigned shift; // So many low bits of a key do not decide its bin.
    unsigned* keys; // of each item
    int* counts;    // zero between sorts
    int* starts;    // in `members`; one more than there are bins
    int* members;

    MD_HD void enter(int item, unsigned key) const {
        keys[item] = key;
        if (key != noKey) addAtomically(counts[key >> shift], 1);
    }

    /// Returns the part of `members` that has the key's bin.
    MD_HD Span binOf(unsigned key) const { return {starts[key >> shift], starts[(key >> shift) + 1]}; }

    /// Returns an item's place in the order of keys, and for equal keys of items. That does not depend on timing.
    MD_HD int rankOf(int item) const {
        const unsigned key = keys[item];
        const Span bin = binOf(key);
        int rank = bin.begin;
        for (int k = bin.begin; k < bin.end; ++k) {
            const int other = members[k];
            if (keys[other] < key || (keys[other] == key && other < item)) ++rank;
        }
        return rank;
    }
};

/// Makes an item a member of its bin.
struct JoinBins {
    Bins bins;

    MD_HD void operator()(int item) const {
        const unsigned key = bins.keys[item];
        if (key != Bins::noKey)
            bins.members[bins.binOf(key).end - addAtomically(bins.counts[key >> bins.shift], -1)] = item;
    }
};

template <ComputeDevice Device> class BinArrays {
public:
    BinArrays(Device& device, int itemCount, int binCount, unsigned shift = 0)
        : device_(device), shift_(shift), keys_(device, "sort keys", itemCount),
          members_(device, "members of bins", itemCount), counts_(device, "bin sizes", binCount + 1),
          starts_(device, "bin starts", binCount + 1) {}

    int itemCount() const { return static_cast<int>(keys_.size()); }
    Bins view() const { return {shift_, keys_.data(), counts_.data(), starts_.data(), members_.data()}; }

    /// Fills the bins. Every item must have been entered once.
    void fill() const {
        device_.sumBefore(counts_, starts_);
        device_.forEach(itemCount(), JoinBins{view()});
    }

private:
    Device& device_;
    unsigned shift_;
    ArrayOn<Device, unsigned> keys_;
    ArrayOn<Device, int> members_, counts_, starts_;
};

} // namespace mdmini
