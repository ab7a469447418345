// Constraints that are coupled over more atoms than a RigidGroup holds: LINCS and SHAKE.
//
// A network is solved by one team of threads. `team.forEach(span, f)` shares out the indices and then
// waits for all of them; `team.any(flag)` tells whether any member raised the flag; `team.workspace(array, span)`
// gives a stand-in for that part of an array, with the same indices and no contents.
#pragma once

#include <algorithm>

#include "base/vec.h"

namespace mdmini {

/// Some whole molecules, or a piece of one with the atoms around it.
struct Network {
    Span members, links;
    Span colours; // each colour is a span of links that share no atom
    bool hasTriangles;
};

struct NetworkMember {
    int atom;
    float inverseMass;
    Span ends;     // of the links that hold it
    bool borrowed; // from another piece, which moves it
};

struct NetworkLink {
    int head, tail; // members
    float length;
    float scale; // the square root of the reduced mass
    Span couplings;
};

struct LinkEnd {
    int link;
    float sign; // +1 at the head, -1 at the tail
};

struct LinkCoupling {
    int link;
    float massFactor; // times the cosine between the links: an element of the LINCS matrix
    bool inTriangle;
};

struct LinkScratch {
    Vec3 direction; // before the move
    float length;   // before the move
    std::array<float, 2> term;
    float solution;
    float impulse; // summed over all corrections; positive pushes apart
    float padding; // to an odd number of words, which spreads links over the banks of shared memory
};

struct NetworkMethod {
    bool shake;
    int lincsOrder, lincsIterations;
    float shakeTolerance;

    /// Of LINCS's series. It converges slowly within triangles, so there it runs twice as far.
    MD_HD int termsFor(const Network& net) const { return lincsOrder * (net.hasTriangles ? 2 : 1); }
};

struct NetworkSolver {
    NetworkMethod method;
    const NetworkMember* members;
    const NetworkLink* links;
    const LinkEnd* ends;
    const LinkCoupling* couplings;
    const Span* colours;
    LinkScratch* scratch; // per link
    float* matrix;        // per coupling
    Vec3* velocity;       // per member: the field that is corrected

    /// The same solver, with the network's part of the three arrays above in the team's fastest memory.
    template <class Team> MD_HD NetworkSolver near(Team team, const Network& net) const {
        NetworkSolver solver = *this;
        solver.scratch = team.workspace(scratch, net.links);
        solver.velocity = team.workspace(velocity, net.members);
        solver.matrix =
            team.workspace(matrix, {links[net.links.begin].couplings.begin, links[net.links.end - 1].couplings.end});
        return solver;
    }

    /// `bondVector(link)` leads from the link's tail to its head.
    template <class Team, class BondVector>
    MD_HD void prepare(Team team, const Network& net, BondVector bondVector) const {
        team.forEach(net.links, [&](int c) {
            const Vec3 bond = bondVector(links[c]);
            scratch[c] = {unit(bond), norm(bond), {}, 0, 0, 0};
        });
        if (method.shake) return;
        team.forEach(net.links, [&](int c) {
            for (int k = links[c].couplings.begin; k < links[c].couplings.end; ++k)
                matrix[k] = couplings[k].massFactor * dot(scratch[c].direction, scratch[couplings[k].link].direction);
        });
    }

    /// Corrects `velocity` so that moving for `dt` gives the links their lengths. False if that failed.
    /// LINCS: Hess et al., J. Comput. Chem. 18, 1463 (1997).
    template <class Team> MD_HD bool constrain(Team team, const Network& net, float dt) const {
        if (method.shake) {
            return relax(team, net, [&](int c) {
                const Vec3 bond = movedBond(c, dt);
                const float excess = norm2(bond) - square(links[c].length);
                if (std::abs(excess) < 2 * method.shakeTolerance * square(links[c].length)) return 0.F;
                return excess / (2 * dt * dot(bond, scratch[c].direction));
            });
        }
        cancel(team, net, [&](int c) { return (scratch[c].length - links[c].length) / dt + stretchRate(c); });
        bool overturned = false;
        for (int round = 0; round < method.lincsIterations; ++round) {
            cancel(team, net, [&](int c) {
                const float along2 = 2 * square(links[c].length) - norm2(movedBond(c, dt));
                overturned = overturned || (!(along2 > 0) && isOwn(c));
                return (links[c].length - std::sqrt(std::max(along2, 0.F))) / dt;
            });
        }
        return !team.any(overturned);
    }

    /// Removes from `velocity` whatever would change a link's length. False if that failed.
    template <class Team> MD_HD bool project(Team team, const Network& net) const {
        if (!method.shake) {
            cancel(team, net, [&](int c) { return stretchRate(c); });
            return true;
        }
        return relax(team, net, [&](int c) {
            const float rate = stretchRate(c);
            const float speeds = norm(velocity[links[c].head]) + norm(velocity[links[c].tail]);
            return std::abs(rate) > method.shakeTolerance * speeds ? rate : 0.F;
        });
    }

    /// After a failure: an atom of the link that moving for `dt` leaves furthest from its length.
    MD_HD int worstAtom(const Network& net, float dt) const {
        int worst = net.links.begin;
        float largest = 0;
        for (int c = net.links.begin; c < net.links.end; ++c) {
            const float error = std::abs(norm2(movedBond(c, dt)) / square(links[c].length) - 1);
            if (!isOwn(c) || !(error > largest)) continue;
            largest = error;
            worst = c;
        }
        return members[links[worst].head].atom;
    }

    /// This thread's part of the virial of the corrections so far.
    template <class Team> MD_HD Tensor virial(Team team, const Network& net, float forcePerImpulse) const {
        Tensor sum{};
        team.forEach(net.links, [&](int c) {
            const LinkScratch& s = scratch[c];
            if (isOwn(c)) addVirial(sum, s.length * s.direction, (forcePerImpulse * s.impulse) * s.direction);
        });
        return sum;
    }

private:
    MD_HD bool isOwn(int c) const { return !members[links[c].head].borrowed; }
    MD_HD Vec3 relativeVelocity(int c) const { return velocity[links[c].head] - velocity[links[c].tail]; }
    MD_HD float stretchRate(int c) const { return dot(scratch[c].direction, relativeVelocity(c)); }
    MD_HD Vec3 movedBond(int c, float dt) const {
        return scratch[c].length * scratch[c].direction + dt * relativeVelocity(c);
    }

    /// Three couplings at a time, so that their loads overlap. An atom with four bonds gives each of them three.
    MD_HD float nextTerm(Span coupled, int n) const {
        constexpr int atOnce = 3;
        float sum = 0;
        for (int first = coupled.begin; first < coupled.end; first += atOnce) {
            MD_UNROLL
            for (int j = 0; j < atOnce; ++j) {
                const int k = std::min(first + j, coupled.end - 1);
                const LinkCoupling other = couplings[k];
                const float product = matrix[k] * scratch[other.link].term[n % 2];
                sum += keepIf(k == first + j && (n < method.lincsOrder || other.inTriangle), product);
            }
        }
        return sum;
    }

    /// One LINCS solve: lowers each link's stretch rate by `excess(link)`, inverting the coupling by a series.
    template <class Team, class Excess> MD_HD void cancel(Team team, const Network& net, Excess excess) const {
        team.forEach(net.links, [&](int c) { scratch[c].solution = scratch[c].term[0] = links[c].scale * excess(c); });
        for (int n = 0; n < method.termsFor(net); ++n) {
            team.forEach(net.links, [&](int c) {
                const float sum = nextTerm(links[c].couplings, n);
                scratch[c].term[1 - n % 2] = sum;
                scratch[c].solution += sum;
            });
        }
        team.forEach(net.members, [&](int m) {
            Vec3 push{};
            for (int k = members[m].ends.begin; k < members[m].ends.end; ++k) {
                const int c = ends[k].link;
                const float impulse = -links[c].scale * scratch[c].solution;
                push += (ends[k].sign * impulse) * scratch[c].direction;
                if (ends[k].sign > 0) scratch[c].impulse += impulse;
            }
            velocity[m] += members[m].inverseMass * push;
        });
    }

    /// SHAKE: corrects link after link until `excess` is zero for all. Links of one colour go at once.
    /// Ryckaert, Ciccotti and Berendsen, J. Comput. Phys. 23, 327 (1977).
    template <class Team, class Excess> MD_HD bool relax(Team team, const Network& net, Excess excess) const {
        constexpr int maxSweeps = 1000;
        for (int sweep = 0; sweep < maxSweeps; ++sweep) {
            bool changed = false;
            for (int colour = net.colours.begin; colour < net.colours.end; ++colour) {
                team.forEach(colours[colour], [&](int c) {
                    const NetworkLink& link = links[c];
                    const float impulse = -square(link.scale) * excess(c);
                    changed = changed || impulse != 0;
                    scratch[c].impulse += impulse;
                    velocity[link.head] += (impulse * members[link.head].inverseMass) * scratch[c].direction;
                    velocity[link.tail] -= (impulse * members[link.tail].inverseMass) * scratch[c].direction;
                });
            }
            if (!team.any(changed)) return true;
        }
        return false;
    }
};

} // namespace mdmini
