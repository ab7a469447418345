// The groups of the pull code: the operations that find their centres, and that hand their forces to their atoms.
#pragma once

#include "base/constants.h"
#include "forces/term_step.h"

namespace mdmini::pull {

struct Group {
    enum class Kind {
        Plain,
        Cosine,   // a slab that fills the box along `axis`
        Cylinder, // the part of a layer around the axis of the coordinate `coordinate`
    };

    Kind kind;
    int referenceAtom; // The atoms are taken in the images nearest to it. With -1, the previous centre serves.
    int axis, coordinate;
    double inverseMass; // of the centre, under a constraint
};

struct Member {
    int atom, group;
    double share;    // w m / sum of w m
    double mobility; // It moves so many times as far as a constraint moves the centre.
};

/// This is what one step has found out about a group.
struct GroupState {
    DVec3 reference, centre;
    DVec3 push;          // the force, or after a constraint the displacement
    double weight, mean; // of a cosine or a cylinder: the sum of the weights, and the mean phase or height
};

/// A group has so many sums. A cylinder uses all: the weight, the height, and two moments of the radial force.
constexpr int sumsPerGroup = 8;

/// A cylinder of the radius R weighs an atom at rho from its axis by y^2, with y = max(1 - rho^2 / R^2, 0).
struct CylinderPlace {
    double y, height;
    DVec3 radial; // 4 y rho / R^2, which is minus the gradient of the weight

    MD_HD CylinderPlace(DVec3 offset, DVec3 axis, double radius)
        : y(std::max(1 - norm2(offset - dot(offset, axis) * axis) / square(radius), 0.0)), height(dot(offset, axis)),
          radial((4 * y / square(radius)) * (offset - height * axis)) {}
};

/// These are the groups as operations see them.
struct Groups {
    Particles particles;
    const Group* groups;
    const Member* members;
    const PullCoordinate* coordinates;
    GroupState* states;
    double cylinderRadius;

    MD_HD DVec3 nearestImage(DVec3 d) const {
        const Vec3 rounded = d.as<float>();
        return d + (particles.cell->box.nearestImage(rounded) - rounded).as<double>();
    }
    MD_HD DVec3 offsetOf(int atom, DVec3 reference) const {
        return nearestImage(particles.position(atom).as<double>() - reference);
    }
    MD_HD double periodOf(const Group& group) const { return particles.cell->box.vectors[group.axis][group.axis]; }
    MD_HD double phaseOf(int atom, const Group& group) const {
        return 2 * pi * particles.position(atom)[group.axis] / periodOf(group);
    }
};

MD_HD void addVector(const GlobalSums& sums, int worker, int column, DVec3 vector) {
    for (int axis = 0; axis < 3; ++axis)
        if (vector[axis] != 0) sums.add(worker, column + axis, vector[axis]);
}
MD_HD DVec3 vectorAt(const double* values) { return {values[0], values[1], values[2]}; }

/// Adds a few members of one group to its sums. The group's first members also note its reference.
struct SumGroups {
    Groups in;
    const Span* chunks;
    const double* shared;  // the positions of the reference atoms, or null on a single rank
    const DVec3* previous; // the centres of the step before
    bool keepsReferences;  // Those in the states are taken as they are.
    GlobalSums sums;
    double drift = 0; // The atoms are taken as their velocities would have moved them in this time.

    MD_HD void operator()(int chunk) const {
        const Span part = chunks[chunk];
        const int g = in.members[part.begin].group;
        const Group group = in.groups[g];
        const DVec3 reference = keepsReferences ? in.states[g].reference : referenceOf(g);
        if (!keepsReferences && (part.begin == 0 || in.members[part.begin - 1].group != g))
            in.states[g].reference = reference;
        std::array<DVec3, 3> sum{};
        for (int k = part.begin; k < part.end; ++k) {
            const int atom = in.members[k].atom;
            if (!in.particles.isHome(atom)) continue;
            const double share = in.members[k].share;
            if (group.kind == Group::Kind::Plain) {
                sum[0] += share * (in.offsetOf(atom, reference) + drift * in.particles.v[atom].xyz().as<double>());
            } else if (group.kind == Group::Kind::Cosine) {
                sum[0] += share * DVec3{std::cos(in.phaseOf(atom, group)), std::sin(in.phaseOf(atom, group)), 0};
            } else {
                const CylinderPlace place(in.offsetOf(atom, reference), in.coordinates[group.coordinate].direction,
                                          in.cylinderRadius);
                sum = {sum[0] + (share * square(place.y)) * DVec3{1, place.height, 0}, sum[1] + share * place.radial,
                       sum[2] + (share * place.height) * place.radial};
            }
        }
        addVector(sums, chunk, sumsPerGroup * g, sum[0]);
        addVector(sums, chunk, sumsPerGroup * g + 2, sum[1]);
        addVector(sums, chunk, sumsPerGroup * g + 5, sum[2]);
    }

private:
    MD_HD DVec3 referenceOf(int g) const {
        const int atom = in.groups[g].referenceAtom;
        if (atom < 0) return previous != nullptr ? previous[g] : DVec3{};
        return shared != nullptr ? vectorAt(shared + 3 * g) : in.particles.position(atom).as<double>();
    }
};

/// Gives a member its part of its group's force, which is the gradient of the centre.
struct PushMembers {
    Groups in;

    MD_HD void operator()(int index) const {
        const Member member = in.members[index];
        const int atom = member.atom;
        const GroupState& state = in.states[member.group];
        if (!in.particles.isHome(atom) || norm2(state.push) == 0) return;
        const Group& group = in.groups[member.group];
        DVec3 force = state.push;
        if (group.kind == Group::Kind::Cosine)
            force = (std::cos(in.phaseOf(atom, group) - state.mean) / state.weight) * force;
        if (group.kind == Group::Kind::Cylinder) {
            const DVec3 axis = in.coordinates[group.coordinate].direction;
            const CylinderPlace place(in.offsetOf(atom, state.reference), axis, in.cylinderRadius);
            force = (dot(force, axis) / state.weight) *
                    (square(place.y) * axis - (place.height - state.mean) * place.radial);
        }
        in.particles.addForce(in.particles.slotOf[atom], (member.share * force).as<float>());
    }
};

/// Moves the members of one group as a constraint has moved its centre. Groups may overlap, so they take turns.
struct MoveMembers {
    Groups in;
    int first;
    double inverseDt; // 0 leaves the velocities alone.
    bool movesPositions;

    MD_HD void operator()(int index) const {
        const Member member = in.members[first + index];
        const int atom = member.atom;
        if (!in.particles.isHome(atom)) return;
        const DVec3 shift = member.mobility * in.states[member.group].push;
        Float4 &xq = in.particles.xq[in.particles.slotOf[atom]], &v = in.particles.v[atom];
        if (movesPositions) xq = pack((xq.xyz().as<double>() + shift).as<float>(), xq.w);
        if (v.w > 0) v = pack(v.xyz() + (inverseDt * shift).as<float>(), v.w);
    }
};

} // namespace mdmini::pull
