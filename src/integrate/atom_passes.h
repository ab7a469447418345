// These passes run on some steps only. They sum motion, constraint errors and forces, and rescale the atoms.
#pragma once

#include "integrate/coupling.h"

namespace mdmini {

/// Returns an atom's kinetic-energy tensor, m/2 v v^T, if it is in bath `group`, and its momentum if it is in
/// centre-of-mass group `group`.
struct SumMotion {
    Particles particles;
    int group;

    MD_HD std::array<float, sum::perGroup> operator()(int atom) const {
        const AtomTraits traits = particles.traits[atom];
        const Vec3 v = particles.v[atom].xyz(), momentum = particles.mass[atom] * v;
        Tensor k{};
        if (traits.bath == group) addOuter(k, 0.5F * momentum, v);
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
            Float4& xq = particles.xq[particles.slotOf[atom]];
            xq = pack(xq.xyz() + particles.freePart(atom, xq.xyz() * coupling.state->strain), xq.w);
        }
        particles.v[atom] = pack(v, old.w);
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
        if (error > allowedError)
            raiseAtomically(particles.status->worstConstraint, rankAtom(error, particles.numberOf(c.first)));
        return {square(error)};
    }
};

/// Returns the square of an atom's force as a minimiser has stored it, and notes the largest force. It works in double
/// precision, since the square of a clash's force overflows a float.
struct MeasureForces {
    Particles particles;

    MD_HD std::array<double, 1> operator()(int atom) const {
        const double squared = norm2(particles.v[atom].xyz().as<double>());
        const float size =
            squared < 1e76 ? static_cast<float>(std::sqrt(squared)) : HUGE_VALF; // NaN counts as infinite
        raiseAtomically(particles.status->largestForce, rankAtom(size, particles.numberOf(atom)));
        return {squared};
    }
};

} // namespace mdmini
