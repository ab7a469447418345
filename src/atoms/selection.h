// This file picks a domain's part of a table of the whole system, on the device.
#pragma once

#include <cmath>

#include "atoms/particles.h"
#include "device/device.h"

namespace mdmini {

/// Returns room for so many items, and for more as their number drifts and fluctuates.
inline int roomFor(int count, double drift) { return count + static_cast<int>(drift * count + 4 * std::sqrt(count)); }

/// Makes a word with a bit for each of 32 items, which is set if the item's atom is in one of these `slots`.
struct MarkItems {
    static constexpr int perWord = 32;

    int itemCount;
    const int* atomOfItem; // -1 for padding; null if the items are the atoms
    const int* slotOf;
    Span slots;
    unsigned* words;
    int* counts;

    MD_HD void operator()(int word) const {
        unsigned bits = 0;
        int count = 0;
        for (int k = 0, item = word * perWord; k < perWord && item < itemCount; ++k, ++item) {
            const int atom = atomOfItem != nullptr ? atomOfItem[item] : item;
            if (atom < 0 || !slots.contains(slotOf[atom])) continue;
            bits |= 1U << k;
            ++count;
        }
        words[word] = bits;
        counts[word] = count;
    }
};

/// Writes a word's items into the list.
struct ListItems {
    const unsigned* words;
    const int* starts;
    int *list, *count;
    int room, lastWord;
    Status* status;

    MD_HD void operator()(int word) const {
        int place = starts[word];
        int item = word * MarkItems::perWord;
        for (unsigned bits = words[word]; bits != 0; bits >>= 1U, ++item) {
            if (bits % 2 == 0) continue;
            if (place < room) list[place] = item;
            else status->domainOverflowed = 1;
            ++place;
        }
        if (word == lastWord) *count = place;
    }
};

/// A Selection lists, in ascending order, the items of a table whose atom a rank has. On a single rank it is simply all
/// items, and takes neither memory nor time.
template <ComputeDevice Device> class Selection {
public:
    /// `atomsOfItems()` returns the atom that decides for each item, or nothing if the items are the atoms.
    template <class AtomsOfItems>
    Selection(Device& device, bool hasDomains, std::size_t count, AtomsOfItems atomsOfItems)
        : device_(device), itemCount_(static_cast<int>(count)), selects_(hasDomains && count > 0),
          atomOfItem_(device, "items' atoms", selects_ ? atomsOfItems() : std::vector<int>()) {}
    Selection(Device& device, bool hasDomains, std::size_t atomCount)
        : Selection(device, hasDomains, atomCount, [] { return std::vector<int>(); }) {}

    Items items() const {
        return selects_ ? Items(static_cast<int>(list_.size()), count_.data(), list_.data()) : itemCount_;
    }
    /// The result points into the device's memory.
    int* atomsOfItems() const { return atomOfItem_.data(); }

    /// Lists the items whose atoms are in these slots, and flags an overflow.
    void select(const int* slotOf, Span slots, Status* status) const {
        if (!selects_) return;
        device_.forEach(wordCount_,
                        MarkItems{itemCount_, atomOfItem_.data(), slotOf, slots, words_.data(), counts_.data()});
        device_.sumBefore(counts_, starts_);
        device_.forEach(wordCount_, ListItems{words_.data(), starts_.data(), list_.data(), count_.data(), items().room,
                                              wordCount_ - 1, status});
    }
    /// Lists the items whose atoms are at home.
    void select(const Particles& particles) const {
        select(particles.slotOf, {0, particles.homeSlots}, particles.status);
    }

    /// Waits for the device, and returns the number of items, whether they fitted or not.
    int count() const { return selects_ ? device_.download(count_).front() : itemCount_; }
    /// Queues a copy of the list and its length to the host.
    template <class Mirror> void fetch(Mirror& list, Mirror& count) const {
        device_.fetch(list, list_, list_.size());
        device_.fetch(count, count_, 1);
    }
    /// Makes room for the last selection, or for `least` items. The list is lost, and graphs must have been dropped.
    void fit(int least = 0) {
        constexpr double drift = 0.04;
        const int needed = std::max(count(), least);
        // Where the margin is nearly used up, the next overflow is not far off.
        if (selects_ && std::min(roomFor(needed, drift / 2), itemCount_) > items().room)
            list_ = {device_, "selected items", std::min(roomFor(needed, drift), itemCount_)};
    }

private:
    Device& device_;
    int itemCount_;
    bool selects_;
    ArrayOn<Device, int> atomOfItem_;
    int wordCount_ = selects_ ? divideUp(itemCount_, MarkItems::perWord) : 0;
    ArrayOn<Device, unsigned> words_{device_, "selection", wordCount_};
    ArrayOn<Device, int> counts_{device_, "selection", wordCount_}, starts_{device_, "selection", wordCount_};
    ArrayOn<Device, int> count_{device_, "selection", selects_ ? 1 : 0}, list_;
};

/// Returns `atomOf(item)` for each of the items.
template <class Table, class AtomOf> std::vector<int> atomsOfAll(const Table& table, AtomOf atomOf) {
    std::vector<int> atoms(table.size());
    std::ranges::transform(table, atoms.begin(), atomOf);
    return atoms;
}

} // namespace mdmini
