// These operations fill and empty the lists of atoms that a rank sends to the others.
#pragma once

#include "atoms/particles.h"

namespace mdmini {

/// SendLists has a list for each rank. Their order is that of chance, and so must not affect any result.
struct SendLists {
    int rankCount;
    const int* starts; // of each list's room, and the end of the last
    int* counts;       // They go on beyond the room.
    int* atoms;        // -1 where there is none
    Status* status;

    MD_HD void add(int rank, int atom) const {
        const int place = starts[rank] + addAtomically(counts[rank], 1);
        if (place < starts[rank + 1]) atoms[place] = atom;
        else status->domainOverflowed = 1;
    }
};

/// Sets an element of an array.
struct FillWith {
    int* array;
    int value;

    MD_HD void operator()(int k) const { array[k] = value; }
};

/// Copies the value of a listed atom or slot into a message.
struct PackValues {
    const int *listed, *slotOf; // The second is null if the list's numbers serve as they are.
    const Float4* values;
    Float4* packed;

    MD_HD void operator()(int k) const {
        if (const int item = listed[k]; item >= 0) packed[k] = values[slotOf != nullptr ? slotOf[item] : item];
    }
};

/// Copies a value out of a message.
struct UnpackValues {
    const int* listed;
    const Float4* packed;
    Float4* values;

    MD_HD void operator()(int k) const {
        if (const int item = listed[k]; item >= 0) values[item] = packed[k];
    }
};

/// Gives the k-th listed atom the slot `first + step k`.
struct AssignSlots {
    const int* listed;
    int* slotOf;
    int first, step;

    MD_HD void operator()(int k) const {
        if (const int atom = listed[k]; atom >= 0) slotOf[atom] = first + step * k;
    }
};

/// Replaces a listed atom by its slot.
struct FindSlots {
    int* listed;
    const int* slotOf;

    MD_HD void operator()(int k) const {
        if (listed[k] >= 0) listed[k] = slotOf[listed[k]];
    }
};

} // namespace mdmini
