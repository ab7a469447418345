// This file has the update, which in one pass integrates, constrains, places a water's fourth site and clears the
// force. Small groups, such as rigid water (SETTLE), are constrained in that pass; networks of constraints (LINCS,
// SHAKE) are solved just before. Both operations return their part of the constraint virial.
#pragma once

#include "device/early_start.h"
#include "integrate/moves.h"
#include "physics/settle.h"

namespace mdmini {

/// Reads and writes atoms on behalf of a rule, and keeps frozen components still.
template <class Rule> struct Mobility {
    Particles particles;
    Rule rule;

    struct Loaded : Mover {
        int slot;
        float charge;
    };

    MD_HD Loaded loadWithoutForce(int atom) const {
        const int slot = particles.slotOf[atom];
        const Float4 v = particles.v[atom], xq = particles.xq[slot];
        return {{atom, xq.xyz(), v.xyz(), {}, v.w}, slot, xq.w};
    }
    MD_HD void loadForce(Loaded& m) const { m.f = Float4(particles.f[m.slot]).xyz(); }
    MD_HD Loaded load(int atom) const {
        Loaded m = loadWithoutForce(atom);
        loadForce(m);
        return m;
    }
    MD_HD Vec3 propose(const Loaded& m) const { return particles.freePart(m.atom, rule.propose(m, particles)); }
    MD_HD Vec3 revise(Loaded& m, Vec3 v) const {
        return particles.freePart(m.atom, rule.revise(m, particles.freePart(m.atom, v), particles));
    }
    MD_HD void accept(Loaded& m, Vec3 v) const {
        rule.accept(m, particles.freePart(m.atom, v));
        particles.v[m.atom] = pack(m.v, m.inverseMass);
        place(m);
        if constexpr (Rule::watches)
            if (!(norm2(m.v) < square(rule.speedLimit)))
                particles.flag(Trouble::Runaway, rule.offset, m.atom, rule.dt * norm(m.v));
    }
    MD_HD void place(const Loaded& m) const {
        if constexpr (Rule::changesPosition) particles.xq[m.slot] = pack(m.x, m.charge);
        if constexpr (Rule::clearsForce) particles.f[m.slot] = {};
    }
    /// A fresh structure may survive a few failures of its constraints, so only many end the run.
    MD_HD void countFailure(int atom) const {
        [[maybe_unused]] const unsigned long long before = particles.status->mishaps.countFailure(atom);
        if constexpr (Rule::watches)
            if (before >= rule.mostFailures) particles.flag(Trouble::Constraints, rule.offset, atom, 0);
    }
};

/// A SolvedMember is what the constraints of its network have made of an atom's proposal.
struct SolvedMember {
    int atom;     // -1 if it is borrowed
    Vec3 v, kept; // the second is what `revise` left in the atom
};

/// A MovingGroup is a small group on its way: loaded and with velocities proposed, for its constraints to correct.
template <class Rule, class Shape, bool HasSite> struct MovingGroup {
    static constexpr int n = Shape::atoms;
    using Loaded = typename Mobility<Rule>::Loaded;

    MD_HD void load(const Mobility<Rule>& atoms, const Box& box, const GroupAtoms& group, const GroupRecipe& recipe) {
        MD_UNROLL
        for (int k = 0; k < n; ++k) m[k] = atoms.loadWithoutForce(group.atoms[k]);
        if constexpr (HasSite) site = atoms.loadWithoutForce(group.atoms[3]);
        MD_UNROLL
        for (int k = 0; k < n; ++k) r[k] = k > 0 ? box.nearImage(m[k].x - m[0].x) : Vec3{};
        awaitTurn();
        MD_UNROLL
        for (int k = 0; k < n; ++k) atoms.loadForce(m[k]);
        if constexpr (HasSite) {
            atoms.loadForce(site);
            weights = recipe.siteWeights;
            m[0].f += (1 - weights[0] - weights[1]) * site.f;
            m[1].f += weights[0] * site.f;
            m[2].f += weights[1] * site.f;
        }
        MD_UNROLL
        for (int k = 0; k < n; ++k) {
            v[k] = atoms.propose(m[k]);
            inverseMass[k] = m[k].inverseMass;
        }
    }

    MD_HD void revise(const Mobility<Rule>& atoms) {
        MD_UNROLL
        for (int k = 0; k < n; ++k) v[k] = atoms.revise(m[k], v[k]);
    }

    MD_HD void accept(const Mobility<Rule>& atoms, const Box& box) {
        MD_UNROLL
        for (int k = 0; k < n; ++k) atoms.accept(m[k], v[k]);
        if constexpr (HasSite) {
            const Vec3 arm = weights[0] * box.nearImage(m[1].x - m[0].x) + weights[1] * box.nearImage(m[2].x - m[0].x);
            site.x += box.nearImage(m[0].x - site.x + arm); // stays in the image that the pair list knows
            atoms.place(site);
        }
    }

    std::array<Loaded, n> m;
    std::array<Vec3, n> r, v;
    std::array<float, n> inverseMass;
    Loaded site;
    std::array<float, 2> weights;
};

/// Moves one item. The small groups come first, and then the members of networks, which SolveNetworks has solved.
template <class Rule> struct MoveGroups {
    static constexpr bool awaitsTurnItself = true;

    Mobility<Rule> atoms;
    int groupCount;
    const GroupAtoms* groups;
    const int* groupRecipe;
    const GroupRecipe* recipes;
    const SolvedMember* solved;

    MD_HD Tensor operator()(int g) const {
        if (!atoms.rule.followsForces) awaitTurn();
        const GroupAtoms members = g < groupCount ? groups[g] : GroupAtoms{}; // before the wait for its shape
        return moveWith(g, [&]<class Shape, bool HasSite>() { return move<Shape, HasSite>(members, recipeOf(g)); });
    }

    /// Leaves a group with constraints to `moveRigid.operator()<Shape, HasSite>()`.
    template <class MoveRigid> MD_HD Tensor moveWith(int g, MoveRigid moveRigid) const {
        if (g >= groupCount) {
            awaitTurn();
            moveSolved(solved[g - groupCount]);
            return {};
        }
        switch (recipeOf(g).shape) {
        case GroupShape::TriangleWithSite: return moveRigid.template operator()<Triangle, true>();
        case GroupShape::Triangle: return moveRigid.template operator()<Triangle, false>();
        case GroupShape::Star3: return moveRigid.template operator()<Star<3>, false>();
        case GroupShape::Star2: return moveRigid.template operator()<Star<2>, false>();
        case GroupShape::Star1: return moveRigid.template operator()<Star<1>, false>();
        case GroupShape::Single: moveAlone(groups[g].atoms[0]); break;
        case GroupShape::None: break;
        }
        return {};
    }

    MD_HD const GroupRecipe& recipeOf(int g) const { return recipes[groupRecipe[g]]; }

private:
    MD_HD void moveAlone(int atom) const {
        auto m = atoms.loadWithoutForce(atom);
        awaitTurn();
        atoms.loadForce(m);
        Vec3 v = atoms.propose(m);
        if constexpr (Rule::revises) v = atoms.revise(m, v);
        atoms.accept(m, v);
    }

    MD_HD void moveSolved(const SolvedMember& member) const {
        if (member.atom < 0) return;
        auto m = atoms.load(member.atom);
        if constexpr (Rule::revises) m.v = member.kept;
        atoms.accept(m, member.v);
    }

    template <class Shape, bool HasSite> MD_HD Tensor move(const GroupAtoms& members, const GroupRecipe& recipe) const {
        const Box box = atoms.particles.cell->box;
        const std::array<float, 3> lengths = recipe.lengths;
        MovingGroup<Rule, Shape, HasSite> group{};
        group.load(atoms, box, members, recipe);
        RigidGroup<Shape> rigid(group.r, group.inverseMass);
        const auto correct = [&] {
            if constexpr (Rule::projects) rigid.project(group.v);
            else if (!rigid.constrain(group.v, atoms.rule.dt, lengths)) atoms.countFailure(group.m[0].atom);
        };
        correct();
        const Tensor virial = rigid.virial(atoms.rule.forcePerImpulse);
        if constexpr (Rule::revises) {
            group.revise(atoms);
            correct();
        }
        group.accept(atoms, box);
        return virial;
    }
};

/// Solves a network's constraints with a team of threads. It moves no atom, since other teams may have borrowed them.
template <class Rule> struct SolveNetworks {
    Mobility<Rule> atoms;
    const Network* networks;
    NetworkSolver arrays;
    SolvedMember* solved;
    float* linkForces; // Unless it is null, it gets the force with which each link has pushed its atoms apart.

    template <class Team> MD_HD Tensor operator()(int index, Team team) const {
        const Network net = networks[index];
        const NetworkSolver solver = arrays.near(team, net);
        const Particles& particles = atoms.particles;
        const auto correct = [&] {
            const bool met = Rule::projects ? solver.project(team, net) : solver.constrain(team, net, atoms.rule.dt);
            if (!met && team.isLeader()) atoms.countFailure(solver.worstAtom(net, atoms.rule.dt));
        };

        team.forEach(net.members,
                     [&](int k) { solver.velocity[k] = atoms.propose(atoms.load(solver.members[k].atom)); });
        solver.prepare(team, net, [&](const NetworkLink& link) {
            return particles.cell->box.nearImage(particles.position(solver.members[link.head].atom) -
                                                 particles.position(solver.members[link.tail].atom));
        });
        correct();
        const Tensor virial = solver.virial(team, net, atoms.rule.forcePerImpulse);
        if constexpr (Rule::revises) {
            team.forEach(net.members, [&](int k) {
                auto m = atoms.load(solver.members[k].atom);
                solver.velocity[k] = atoms.revise(m, solver.velocity[k]);
                solved[k].kept = m.v;
            });
            correct();
        }
        team.forEach(net.members, [&](int k) {
            solved[k].atom = solver.members[k].borrowed ? -1 : solver.members[k].atom;
            solved[k].v = solver.velocity[k];
        });
        if (linkForces != nullptr)
            team.forEach(net.links, [&](int c) {
                linkForces[c] = solver.isOwn(c) ? atoms.rule.forcePerImpulse * solver.scratch[c].impulse : 0;
            });
        return virial;
    }
};

} // namespace mdmini
