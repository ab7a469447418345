// The operations for masses and constraint lengths that depend on lambda.
#pragma once

#include "atoms/particles.h"
#include "model/constraint_table.h"

namespace mdmini {

/// Returns `weight` times a perturbed atom's part of dK/dlambda = sum of (mB - mA) v^2 / 2.
struct SumKineticSlope {
    Particles particles;
    const PerturbedAtom* atoms;
    float weight;

    MD_HD std::array<float, 1> operator()(int index) const {
        const PerturbedAtom own = atoms[index];
        if (!particles.isHome(own.atom)) return {};
        return {0.5F * weight * (own.mass[1] - own.mass[0]) * norm2(particles.v[own.atom].xyz())};
    }
};

/// Returns a link's part of dV/dlambda, which is its force times the change in its length.
struct SumConstraintSlope {
    Particles particles;
    const NetworkLink* links;
    const NetworkMember* members;
    const float* forces;
    const Ends<float>* lengths;

    MD_HD std::array<float, 1> operator()(int link) const {
        if (!particles.isHome(members[links[link].head].atom)) return {};
        return {forces[link] * (lengths[link][1] - lengths[link][0])};
    }
};

/// Gives a perturbed atom the mass of the present lambda.
struct GrowMasses {
    Particles particles;
    float* masses;
    const PerturbedAtom* atoms;
    const Lambdas* lambdas;

    MD_HD void operator()(int index) const {
        const PerturbedAtom own = atoms[index];
        if (own.mass[0] == own.mass[1]) return;
        masses[own.atom] = mix(own.mass[0], own.mass[1], (*lambdas)[Lambda::Mass]);
        if (particles.v[own.atom].w > 0) particles.v[own.atom].w = 1 / masses[own.atom];
    }
};

/// Makes constraints follow the atoms' masses, and gives them the lengths of a lambda that is so far `ahead`. The items
/// are the links of all networks, then their members, and then the listed constraints.
struct GrowConstraints {
    Particles particles;
    const Lambdas* lambdas;
    double ahead;
    int linkCount, memberCount;
    NetworkLink* links;
    const Ends<float>* linkLengths;
    LinkCoupling* couplings;
    NetworkMember* members;
    DistanceConstraint* listed;

    MD_HD void operator()(int item) const {
        if (item < linkCount) growLink(item);
        else if (const int member = item - linkCount; member < memberCount)
            members[member].inverseMass = inverseMassOf(member);
        else growLength(listed[member - memberCount].length, listed[member - memberCount].ends);
    }

private:
    MD_HD float inverseMassOf(int member) const { return particles.v[members[member].atom].w; }
    MD_HD float scaleOf(int link) const {
        return inverseSqrt(inverseMassOf(links[link].head) + inverseMassOf(links[link].tail));
    }

    MD_HD void growLength(float& length, Ends<float> ends) const {
        if (ends[0] != ends[1]) length = mix(ends[0], ends[1], (*lambdas)[Lambda::Bonded] + ahead);
    }

    MD_HD void growLink(int c) const {
        NetworkLink& link = links[c];
        growLength(link.length, linkLengths[c]);
        link.scale = scaleOf(c);
        for (int k = link.couplings.begin; k < link.couplings.end; ++k) {
            const int other = couplings[k].link;
            const int shared = link.head == links[other].head || link.head == links[other].tail ? link.head : link.tail;
            couplings[k].massFactor =
                std::copysign(inverseMassOf(shared) * link.scale * scaleOf(other), couplings[k].massFactor);
        }
    }
};

} // namespace mdmini
