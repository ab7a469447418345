// These operations copy the state: into a frame, to and from a snapshot, and out of fixed point.
#pragma once

#include "atoms/particles.h"
#include "device/copy_words.h"
#include "device/work.h"

namespace mdmini {

/// Copies a home atom into a frame, which holds the three box vectors, then those of x, v and f that the step asks
/// for. Each of those has the room of the home atoms, and an item is a place among them.
struct CaptureFrame {
    Particles particles;
    StepWork work;
    Vec3* frame;

    static constexpr int boxRows = 3;
    static std::size_t length(StepWork work, std::size_t atomCount) {
        return boxRows + atomCount * std::ranges::count(std::array{work.positions, work.velocities, work.forces}, true);
    }

    MD_HD void operator()(int place) const {
        const int atom = particles.home[place];
        for (int row = 0; place == 0 && row < boxRows; ++row) frame[row] = particles.cell->bounds()[row];
        Vec3* next = frame + boxRows + place;
        const auto put = [&](Vec3 value) {
            *next = value;
            next += particles.home.room;
        };
        if (work.positions) put(particles.position(atom));
        if (work.velocities) put(particles.v[atom].xyz());
        if (work.forces) put(particles.f[particles.slotOf[atom]].xyz());
    }
};

/// Moves a slot's exact sum of forces, which -reprod keeps, into the force array.
struct FoldForces {
    Particles particles;

    MD_HD void operator()(int slot) const {
        particles.f[slot] = pack(particles.f[slot].xyz() + particles.exactF[slot].value(), 0);
        particles.exactF[slot] = {};
    }
};

/// This is a snapshot of the home atoms, as operations see it.
struct AtomCopies {
    Float4 *xq, *v;
    int room;
    int *count, *atoms; // null on a single rank

    MD_HD Items items() const { return {room, count, atoms}; }
};

/// Copies the atom in a place among the home atoms to a snapshot, unless the system is no longer sound.
struct SaveAtoms {
    Particles particles;
    AtomCopies to;

    MD_HD void operator()(int place) const {
        if (particles.status->incident.happened()) return;
        if (to.count != nullptr && place == 0) *to.count = particles.home.size();
        if (place >= particles.home.size()) return;
        const int atom = particles.home[place];
        to.xq[place] = particles.xq[particles.slotOf[atom]];
        to.v[place] = particles.v[atom];
        if (to.atoms != nullptr) to.atoms[place] = atom;
    }
};

/// Copies a word of any other state, unless the system is no longer sound.
struct SaveWords {
    CopyWords copy;
    const Status* status;

    MD_HD void operator()(int k) const {
        if (!status->incident.happened()) copy(k);
    }
};

template <class Array> void saveArray(auto& device, const Array& to, const Array& from, const Status* status) {
    using Value = std::remove_pointer_t<decltype(from.data())>;
    device.forEach(CopyWords::itemsFor<Value>(from.size()), SaveWords{{to.data(), from.data()}, status});
}

/// Copies an atom's position and velocity back from a snapshot of the same home atoms.
struct RestoreAtoms {
    Particles particles;
    AtomCopies from;

    MD_HD void operator()(int place) const {
        const int atom = particles.home[place];
        particles.xq[particles.slotOf[atom]] = from.xq[place];
        particles.v[atom] = from.v[place];
    }
};

} // namespace mdmini
