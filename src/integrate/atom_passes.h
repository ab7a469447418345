// These passes run on some steps only. They sum motion, constraint errors and forces, and rescale the atoms.
#pragma once

#include "integrate/coupling.h"

namespace mdmini {

/// Returns an atom's kinetic-energy tensor, m/2 v v^T, if it is in bath `group`, and its momentum if it is in
/// centre-of-mass group `group`.
struct SumMotion {
    Particles particles;
    int group;

    MD_HD std::array<float, sum::perGroup> operator()(int atom) const { return of(atom, particles.v[atom].xyz()); }

    /// The energy is that of the velocity `thermal`.
    MD_HD std::array<float, sum::perGroup> of(int atom, Vec3 thermal) const {
        const AtomTraits traits = particles.traits[atom];
        const Vec3 momentum = particles.mass[atom] * particles.v[atom].xyz();
        Tensor k{};
        if (traits.bath == group) addOuter(k, 0.5F * (particles.mass[atom] * thermal), thermal);
        const Vec3 p = traits.comGroup == group ? momentum : Vec3{};
        return {k[0], k[1], k[2], k[3], k[4], k[5], p.x, p.y, p.z};
    }
};

/// Takes the centre-of-mass motion out of an atom's velocity, and makes the atom follow a change of the box.
struct Rescale {
    Particles particles;
    Coupling coupling;
    bool removeComMotion, followBox;

    MD_HD void operator()(int atom) const {
        const Float4 old = particles.v[atom];
        Vec3 v = old.xyz();
        const int group = particles.traits[atom].comGroup;
        if (removeComMotion && old.w > 0 && group < coupling.settings->comGroupCount)
            v -= particles.freePart(atom, coupling.comGroups[group].velocity);
        if (followBox) {
            v += elementwise(coupling.state->velocityStrain, v);
            particles.displace(atom, particles.position(atom) * coupling.state->strain);
        }
        particles.v[atom] = pack(v, old.w);
    }
};

/// Returns where an atom is, seen from the anchor of its centre-of-mass group.
MD_HD Vec3 fromAnchor(const Particles& particles, int atom, const ComGroup& group) {
    const Box& box = particles.cell->box;
    return box.nearImage(particles.position(atom) - group.anchor * box.vectors);
}

/// Returns an atom's part of what ComGroup::measureSpin takes, if it is in `group`.
struct SumSpin {
    Particles particles;
    const ComGroup* groups;
    int group;

    MD_HD std::array<double, sum::perSpin> operator()(int atom) const {
        if (particles.traits[atom].comGroup != group) return {};
        const DVec3 r = fromAnchor(particles, atom, groups[group]).as<double>(),
                    moment = double{particles.mass[atom]} * r;
        const DVec3 spin = cross(moment, particles.v[atom].xyz().as<double>());
        std::array<double, 6> s{};
        addOuter(s, moment, r);
        return {moment.x, moment.y, moment.z, spin.x, spin.y, spin.z, s[0], s[1], s[2], s[3], s[4], s[5]};
    }
};

/// Does what the other two values of comm-mode add to the linear one. It takes the rotation of an atom's group out of
/// its velocity, and moves it back by as far as the group has drifted in `driftTime`.
struct CorrectComMotion {
    Particles particles;
    Coupling coupling;
    float driftTime;

    MD_HD void operator()(int atom) const {
        if (particles.traits[atom].comGroup >= coupling.settings->comGroupCount) return;
        const ComGroup& group = coupling.comGroups[particles.traits[atom].comGroup];
        if (particles.v[atom].w > 0)
            particles.accelerate(atom, cross(fromAnchor(particles, atom, group) - group.centre, group.angularVelocity));
        particles.displace(atom, -driftTime * group.velocity);
    }
};

/// Scales an atom's velocity as its heat bath says.
struct ScaleVelocities {
    Particles particles;
    const HeatBath* baths;

    MD_HD void operator()(int atom) const {
        const Float4 v = particles.v[atom];
        particles.v[atom] = pack(baths[particles.traits[atom].bath].scale * v.xyz(), v.w);
    }
};

/// Returns the square of a listed constraint's relative error, and notes the worst of those that are far off.
struct SumConstraintError {
    Particles particles;
    const DistanceConstraint* constraints;

    MD_HD std::array<float, 1> operator()(int index) const {
        const DistanceConstraint c = constraints[index];
        const Vec3 bond = particles.cell->box.nearImage(particles.position(c.first) - particles.position(c.second));
        const float error = std::abs(norm(bond) / c.length - 1);
        constexpr float allowedError = 0.02F; // LINCS's default settings leave less than a tenth of this
        if (error > allowedError) raiseAtomically(particles.status->worstConstraint, rankAtom(error, c.first));
        return {square(error)};
    }
};

/// Returns the square of an atom's force as a minimiser has stored it, and notes the largest force. It works in double
/// precision, since the square of a clash's force overflows a float.
struct MeasureForces {
    Particles particles;

    MD_HD std::array<double, 1> operator()(int atom) const {
        if (particles.v[atom].w == 0) particles.v[atom] = {}; // No move stores the force of a virtual site.
        const double squared = norm2(particles.v[atom].xyz().as<double>());
        const float size =
            squared < 1e76 ? static_cast<float>(std::sqrt(squared)) : HUGE_VALF; // NaN counts as infinite
        raiseAtomically(particles.status->largestForce, rankAtom(size, atom));
        return {squared};
    }
};

} // namespace mdmini
