// These operations copy per-atom values: into a frame, to and from a snapshot, and out of fixed point.
#pragma once

#include "atoms/particles.h"
#include "device/work.h"

namespace mdmini {

/// Copies an atom into a frame, which holds the three box vectors, then those of x, v and f that the step asks for.
struct CaptureFrame {
    Particles particles;
    StepWork work;
    Vec3* frame;

    static constexpr int boxRows = 3;
    static std::size_t length(StepWork work, std::size_t atomCount) {
        return boxRows + atomCount * std::ranges::count(std::array{work.positions, work.velocities, work.forces}, true);
    }

    MD_HD void operator()(int atom) const {
        for (int row = 0; atom == 0 && row < boxRows; ++row) frame[row] = particles.cell->bounds()[row];
        Vec3* next = frame + boxRows + atom;
        const auto put = [&](Vec3 value) {
            *next = value;
            next += particles.count;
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

/// Copies an atom's position and velocity to a snapshot in atom order, unless the system is no longer sound.
struct SaveAtoms {
    Particles particles;
    Float4 *xq, *v;

    MD_HD void operator()(int atom) const {
        if (particles.status->incident.happened()) return;
        xq[atom] = particles.xq[particles.slotOf[atom]];
        v[atom] = particles.v[atom];
    }
};

/// Copies an atom's position and velocity back from the snapshot.
struct RestoreAtoms {
    Particles particles;
    const Float4 *xq, *v;

    MD_HD void operator()(int atom) const {
        particles.xq[particles.slotOf[atom]] = xq[atom];
        particles.v[atom] = v[atom];
    }
};

} // namespace mdmini
