// This file says which items an operation runs on.
#pragma once

#include "base/vec.h"

namespace mdmini {

/// Items are all the numbers below a count, or those in a list that the device has made. Only the device knows the
/// length of such a list, so a GPU starts a thread for each place in its room.
struct Items {
    Items() = default;
    MD_HD Items(int all, const int* length = nullptr, const int* numbers = nullptr)
        : room(all), count(length), list(numbers) {}

    MD_HD int size() const { return count != nullptr ? std::min(*count, room) : room; }
    MD_HD int operator[](int place) const { return list != nullptr ? list[place] : place; }
    /// Returns the places in the list, in place of what they hold.
    Items places() const { return {room, count}; }

    int room = 0;
    const int *count = nullptr, *list = nullptr;
};

} // namespace mdmini
