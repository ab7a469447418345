// These are the rules by which atoms move: one for each integrator, and a few for start-up and minimisation.
//
// Every rule has the same three stages, so that one kernel (integrate/update.h) serves them all.
// `propose` gives an atom's unconstrained velocity; the constraints correct it; `accept` applies it.
#pragma once

#include "integrate/coupling.h"

namespace mdmini {

/// A Mover is an atom while it is being moved.
struct Mover {
    int atom;
    Vec3 x, v, f;
    float inverseMass;
};

/// Move holds the defaults of a rule.
struct Move {
    /// The constraints make the proposal tangent to themselves, instead of making it lead to a valid position.
    static constexpr bool projects = false;
    static constexpr bool changesPosition = true;
    static constexpr bool clearsForce = false;
    /// `revise` changes the constrained velocity, which is then constrained again.
    static constexpr bool revises = false;
    /// It is a step of dynamics, and flags atoms that show the system to have blown up.
    static constexpr bool watches = false;
    /// Since the forces began, nothing has changed a position, a velocity or the box. So those can be loaded early.
    static constexpr bool followsForces = false;

    float dt;              // for which the velocity acts
    float forcePerImpulse; // scales the constraint virial
};

/// This is the leap-frog integrator:
///   v(t + dt/2) = ((scale - drag) v + kick f(t)/m - v boxFriction) / (1 + drag), with v = v(t - dt/2),
///   x(t + dt) = x(t) + dt v(t + dt/2).
/// `scale` and `drag` come from the atom's heat bath, and are 1 and 0 without one. `kick` is dt. With a kick of dt/2,
/// this is the second half of a velocity-Verlet step.
struct LeapFrog : Move {
    static constexpr bool clearsForce = true, watches = true;

    float kick;
    int offset;                      // of the step in its batch
    float speedLimit;                // nm/ps
    unsigned long long mostFailures; // of constraints, before the run ends
    const HeatBath* baths;           // null on steps without temperature coupling
    const CouplingState* coupling;   // null on steps without Parrinello-Rahman coupling
    bool followsForces;

    MD_HD Vec3 propose(const Mover& m, const Particles& particles) const {
        Vec3 change = (kick * m.inverseMass) * m.f;
        if (coupling != nullptr) change -= m.v * coupling->boxFriction;
        if (baths == nullptr) return m.v + change;
        const HeatBath& bath = baths[particles.traits[m.atom].bath];
        return ((bath.scale - bath.drag) * m.v + change) / (1 + bath.drag);
    }
    MD_HD void accept(Mover& m, Vec3 v) const {
        m.v = v;
        m.x += dt * v;
    }
};

/// This is stochastic dynamics. Friction and noise act as an impulse half-way through the move:
///   v' = v(t - dt/2) + dt f(t)/m,
///   v(t + dt/2) = memory v' + noise xi / sqrt(m), where xi is three standard normal numbers,
///   x(t + dt) = x(t) + dt (v' + v(t + dt/2)) / 2.
/// The scheme is from Goga et al., J. Chem. Theory Comput. 8, 3637 (2012).
struct Langevin : LeapFrog {
    static constexpr bool revises = true;

    Coupling coupling;

    /// Returns the mean of the velocities before and after the impulse, and keeps the first in `m.v`.
    MD_HD Vec3 revise(Mover& m, Vec3 v, const Particles& particles) const {
        const HeatBath& bath = coupling.baths[particles.traits[m.atom].bath];
        RandomStream random(coupling.settings->seed, RandomUse::Langevin, coupling.state->batchStart + offset, m.atom);
        m.v = v;
        return 0.5F * ((1 + bath.memory) * v + (bath.noise * std::sqrt(m.inverseMass)) * random.normals());
    }
    MD_HD void accept(Mover& m, Vec3 mean) const {
        m.v = 2 * mean - m.v;
        m.x += dt * mean;
    }
};

/// This is the first half of a velocity-Verlet step, v += dt f/m, where `dt` is half the time step. With dt = 0 it only
/// projects the velocities.
struct HalfKick : Move {
    static constexpr bool projects = true, changesPosition = false;

    const CouplingState* coupling = nullptr; // on steps with Parrinello-Rahman coupling

    MD_HD Vec3 propose(const Mover& m, const Particles& /*unused*/) const {
        const Vec3 v = m.v + (dt * m.inverseMass) * m.f;
        return coupling != nullptr ? v - m.v * coupling->boxFriction : v;
    }
    MD_HD static void accept(Mover& m, Vec3 v) { m.v = v; }
};

/// With a negative dt, this makes leap-frog's start velocities those that led here from a valid position: the
/// constraints hold at x + dt v.
struct Retrace : Move {
    static constexpr bool changesPosition = false;

    MD_HD static Vec3 propose(const Mover& m, const Particles& /*unused*/) { return m.v; }
    MD_HD static void accept(Mover& m, Vec3 v) { m.v = v; }
};

/// This is a minimiser's move along the stored forces, x += scale f, with dt = 1. With a `scale` of 0, it only
/// constrains the positions.
struct Displace : Move {
    float scale;

    MD_HD Vec3 propose(const Mover& m, const Particles& /*unused*/) const { return scale * m.v; }
    MD_HD static void accept(Mover& m, Vec3 displacement) { m.x += displacement; }
};

/// Stores the forces, less their parts along constraints, in place of the velocities.
struct ProjectForce : Move {
    static constexpr bool projects = true, changesPosition = false, clearsForce = true;

    MD_HD static Vec3 propose(const Mover& m, const Particles& /*unused*/) { return m.f; }
    MD_HD static void accept(Mover& m, Vec3 force) { m.v = force; }
};

} // namespace mdmini
