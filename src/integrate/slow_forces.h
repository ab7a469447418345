// This file has multiple time stepping. The mesh adds its forces to an array of their own. On every m-th step they act
// m times as strongly, and in between not at all: the impulse method of Tuckerman, Berne and Martyna, J. Chem. Phys.
// 97, 1990 (1992).
#pragma once

#include "atoms/atom_arrays.h"

namespace mdmini {

/// Adds a slot's slow force to its others, with a weight. If `showsPlainSum`, it does so with a weight of 1, and keeps
/// the weighted sum for TakeWeightedForces.
struct AddSlowForces {
    Particles particles, slow;
    float weight;
    bool showsPlainSum;

    MD_HD void operator()(int slot) const {
        if (slow.exactF != nullptr) FoldForces{slow}(slot);
        const Vec3 fast = particles.f[slot].xyz(), own = slow.f[slot].xyz(), weighted = fast + weight * own;
        particles.f[slot] = pack(showsPlainSum ? fast + own : weighted, 0);
        slow.f[slot] = pack(showsPlainSum ? weighted : Vec3{}, 0);
    }
};

struct TakeWeightedForces {
    Float4 *f, *weighted;

    MD_HD void operator()(int slot) const {
        f[slot] = weighted[slot];
        weighted[slot] = {};
    }
};

/// Without multiple time stepping, these arrays are empty and nothing is queued.
template <ComputeDevice Device> class SlowArrays {
public:
    SlowArrays(Device& device, const AtomArrays<Device>& atoms, int factor)
        : device_(device), atoms_(atoms), factor_(factor) {}

    /// This follows any change of the atoms' room.
    void allocate() {
        if (factor_ == 1) return;
        f_ = {device_, "slow forces", atoms_.homeSlots()};
        exactF_ = {device_, "exact slow forces", atoms_.particles().exactF != nullptr ? atoms_.homeSlots() : 0};
        before_ = atoms_.makeSnapshot();
    }

    /// Returns the atoms, with the arrays that the slow forces are to be added to.
    Particles particles() const {
        Particles slow = atoms_.particles();
        if (factor_ == 1) return slow;
        slow.f = f_.data();
        if (slow.exactF != nullptr) slow.exactF = exactF_.data();
        return slow;
    }

    /// Frames and the constraint virial show the plain sum of the forces. Such a step needs a `trial`.
    bool needsTrial(StepWork work) const {
        return factor_ > 1 && work.motion == Motion::Integrate && work.showsForces();
    }

    void addToOthers(StepWork work) const {
        if (factor_ == 1) return;
        const int weight = work.motion != Motion::Integrate ? 1 : (work.slowForces ? factor_ : 0);
        device_.forEach(atoms_.homeSlots(),
                        AddSlowForces{atoms_.particles(), particles(), static_cast<float>(weight), needsTrial(work)});
    }

    /// Makes a move and takes it back. The forces are then the weighted ones, and those on virtual sites have not been
    /// handed on.
    template <class Move> void trial(Move move) const {
        atoms_.save(before_);
        move();
        atoms_.restore(before_);
        device_.forEach(atoms_.homeSlots(), TakeWeightedForces{atoms_.particles().f, f_.data()});
    }

private:
    Device& device_;
    const AtomArrays<Device>& atoms_;
    int factor_;
    ArrayOn<Device, Float4> f_;
    ArrayOn<Device, ExactForce> exactF_;
    Snapshot<Device> before_;
};

} // namespace mdmini
