// Two Lennard-Jones walls, at z = 0 and at the top of the box. An atom at the distance r from one has
//
//     9-3:   V = pi rho (c12 / (45 r^9) - c6 / (6 r^3)),
//     10-4:  V = pi rho (c12 / (5 r^10) - c6 / (2 r^4)),
//     12-6:  V = c12 / r^12 - c6 / r^6,
//
// with no cut-off. rho is wall-density, and c6 and c12 are those of the atom's type with wall-atomtype. Below
// wall-r-linpot, V follows its tangent. It is linear in the lambda of Lennard-Jones, and is part of "LJ (SR)".
#pragma once

#include "forces/force_term.h"
#include "forces/term_step.h"

namespace mdmini {

std::unique_ptr<ForceTerm> makeWalls(const Model& model, TermRegistry& registry);

/// V = repulsion / r^m - attraction / r^n, for one atom type at one wall.
struct WallFactors {
    float repulsion, attraction;
};

struct AddWallForces {
    Particles particles;
    const Ends<int>* types;                    // by number in the whole system
    const std::array<WallFactors, 2>* factors; // by type
    int attractivePower;                       // n; m is 6 more
    float linearBelow;
    const Lambdas* lambdas;
    StepWork work;
    GlobalSums sums;
    int slopeColumn; // 0 unless dV/dlambda is wanted
    GroupSums groups;

    MD_HD EnergyAndVirial operator()(int atom) const {
        const Ends<int> ends = types[atom];
        const int slot = particles.slotOf[atom];
        const float z = particles.xq[slot].z;
        double energy = 0, slope = 0;
        float virial = 0, upwards = 0;
        for (int wall = 0; wall < 2; ++wall) {
            const float distance = wall == 0 ? z : particles.cell->height - z, r = std::max(distance, linearBelow);
            const Push a = push(factors[ends[0]][wall], distance, r), b = push(factors[ends[1]][wall], distance, r);
            const double lambda = (*lambdas)[Lambda::Vdw];
            const float own = mix(a.energy, b.energy, lambda), force = mix(a.force, b.force, lambda);
            upwards += wall == 0 ? force : -force;
            energy += own;
            slope += b.energy - a.energy;
            virial -= 0.5F * r * force;
            if (work.samples)
                groups.add(atom, particles.traits[atom].energyGroup, groups.groupCount - 2 + wall, 0, own);
        }
        particles.addForce(slot, {0, 0, upwards});
        if (slopeColumn != 0 && slope != 0) sums.add(atom, slopeColumn, slope);
        return {energy, {0, 0, virial, 0, 0, 0}};
    }

private:
    struct Push {
        float energy, force; // away from the wall
    };

    /// The tangent is taken at `r`. An atom behind a wall that has none gets no finite force, which ends the run.
    MD_HD Push push(WallFactors c, float distance, float r) const {
        if (c.repulsion == 0 && c.attraction == 0) return {};
        if (!(r > 0)) return {HUGE_VALF, HUGE_VALF};
        float power = 1;
        for (int k = 0; k < attractivePower; ++k) power /= r;
        const float attraction = c.attraction * power, repulsion = c.repulsion * power / square(cube(r));
        const auto n = static_cast<float>(attractivePower);
        const float force = ((n + 6) * repulsion - n * attraction) / r;
        return {repulsion - attraction + force * (r - distance), force};
    }
};

} // namespace mdmini
