// This file has the operations of driven runs: acceleration groups, cos-acceleration and deform.
//
// The rules of integrate/moves.h know nothing of them. EnterFlow changes the velocities before a move so that the rule
// has the right effect. With deform it also takes out the flow of the box, since the constraints need velocities that
// are the same for all periodic images, and LeaveFlow puts that back.
#pragma once

#include "atoms/copies.h"
#include "integrate/atom_passes.h"

namespace mdmini {

/// A Flow gives the parts of the atoms' velocities that are not heat.
struct Flow {
    Particles particles;
    Coupling coupling;

    MD_HD Vec3 ofBox(int atom, Vec3 x) const { return particles.freePart(atom, x * coupling.state->flowGradient); }
    MD_HD Vec3 ofBox(int atom) const { return ofBox(atom, particles.position(atom)); }
    /// Returns the shape of cos-acceleration and of its flow, which are along x.
    MD_HD Vec3 cosine(int atom) const {
        return {std::cos(2 * piF * particles.position(atom).z / particles.cell->height), 0, 0};
    }
    MD_HD Vec3 ofCosine(int atom) const { return coupling.state->cosineAmplitude * cosine(atom); }
};

/// Does what SumMotion does, but leaves the flow out of the kinetic energy.
struct SumThermalMotion {
    Flow flow;
    int group;

    MD_HD std::array<float, sum::perGroup> operator()(int atom) const {
        const Vec3 thermal = flow.particles.v[atom].xyz() - flow.ofBox(atom) - flow.ofCosine(atom);
        return SumMotion{flow.particles, group}.of(atom, thermal);
    }
};

/// Returns an atom's momentum beside the flow of the box, its mass, and its momentum along the cosine.
struct SumFlow {
    Flow flow;

    MD_HD std::array<float, sum::perFlow> operator()(int atom) const {
        const float mass = flow.particles.mass[atom];
        const Vec3 momentum = mass * (flow.particles.v[atom].xyz() - flow.ofBox(atom));
        return {momentum.x, momentum.y, momentum.z, mass, dot(momentum, flow.cosine(atom))};
    }
};

/// With the accelerations a, and w for what the thermostat must leave alone, a move is to turn v into rule(v - w) + w +
/// kick a.
struct EnterFlow {
    Flow flow;
    const Vec3* accelerations; // by atom, or null
    float kick;                // ps
    bool thermostat;

    MD_HD void operator()(int atom) const {
        const Particles& particles = flow.particles;
        const CouplingSettings& settings = *flow.coupling.settings;
        if (particles.v[atom].w == 0) return;
        Vec3 change = (kick * static_cast<float>(settings.cosAcceleration)) * flow.cosine(atom);
        if (accelerations != nullptr) change += kick * accelerations[atom];
        if (thermostat) {
            const HeatBath& bath = flow.coupling.baths[particles.traits[atom].bath];
            const Vec3 spared = settings.deforms ? flow.coupling.drift().as<float>() : flow.ofCosine(atom);
            change = ((1 + bath.drag) / (bath.scale - bath.drag)) * (spared + change) - spared;
        }
        particles.accelerate(atom, change - flow.ofBox(atom));
    }
};

/// Gives an atom the flow of the box back, after a move in which it has drifted for `time`.
struct LeaveFlow {
    Flow flow;
    float time;

    MD_HD void operator()(int atom) const {
        const Particles& particles = flow.particles;
        const Vec3 velocity = flow.ofBox(atom, particles.position(atom) - time * particles.v[atom].xyz());
        particles.displace(atom, time * velocity);
        if (particles.v[atom].w > 0) particles.accelerate(atom, velocity);
    }
};

/// Wraps a saved atom into the box, and gives it the velocity of that image.
struct WrapInFlow {
    Flow flow;
    AtomCopies saved;

    MD_HD void operator()(int place) const {
        const Particles& particles = flow.particles;
        Float4 &xq = saved.xq[place], &v = saved.v[place];
        if (particles.status->incident.happened() || v.w == 0) return;
        const int atom = saved.items()[place];
        const Vec3 wrapped = particles.cell->wrap(xq.xyz());
        particles.v[atom] = v = pack(v.xyz() + flow.ofBox(atom, wrapped - xq.xyz()), v.w);
        xq = pack(wrapped, xq.w);
    }
};

} // namespace mdmini
