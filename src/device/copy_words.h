// Copies a few values with an operation, which a GPU runs sooner than a copy of its own.
#pragma once

#include <cstdint>

#include "base/vec.h"

namespace mdmini {

struct CopyWords {
    using Word [[gnu::may_alias]] = std::uint32_t;

    void* to;
    const void* from;

    /// Returns the number of items for so many values.
    template <class T> static int itemsFor(std::size_t count) {
        static_assert(alignof(T) % sizeof(Word) == 0);
        return static_cast<int>(count * sizeof(T) / sizeof(Word));
    }

    MD_HD void operator()(int k) const { static_cast<Word*>(to)[k] = static_cast<const Word*>(from)[k]; }
};

template <class T> void copyWords(auto& device, T* to, const T* from, std::size_t count) {
    device.forEach(CopyWords::itemsFor<T>(count), CopyWords{to, from});
}

} // namespace mdmini
