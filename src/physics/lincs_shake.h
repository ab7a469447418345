// This file has LINCS and SHAKE, for constraints that are coupled over more atoms than a RigidGroup (physics/settle.h)
// holds.
//
// A constraint is called a link. Link c has the length d_c, the reduced mass mu_c and, before the move, the unit vector
// u_c from its tail to its head. Both methods add an impulse g_c u_c to the head's momentum and take it from the
// tail's. The vector r_c is the link as it would be after moving for dt with the present velocities.
//
// A network is solved by one team of threads. `team.forEach(span, f)` shares out the indices and then waits for all of
// them; `team.any(flag)` tells whether any member raised the flag; `team.workspace(array, span)` gives a stand-in for
// that part of an array, with the same indices and no contents.
#pragma once

#include <algorithm>

#include "base/vec.h"

namespace mdmini {

/// A Network is what one team solves: some whole molecules, or a piece of one with the atoms around it.
/// Its spans index the arrays of a NetworkSolver.
struct Network {
    Span members, links;
    Span colours; // each colour is a span of links that share no atom
    bool hasTriangles;
};

/// A NetworkMember is an atom as one network sees it.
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

/// A LinkCoupling names another link that has an atom in common with this one.
struct LinkCoupling {
    int link;
    float massFactor; // times the cosine between the links: an element of the LINCS matrix
    bool inTriangle;
};

/// LinkScratch holds a link's working values during one move.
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

    /// Returns the highest power in LINCS's series. That converges slowly within triangles, so there it runs twice as
    /// far.
    MD_HD int termsFor(const Network& net) const { return lincsOrder * (net.hasTriangles ? 2 : 1); }
};

/// A NetworkSolver applies LINCS or SHAKE to arrays that it does not own. In each move, `prepare` must come first, and
/// all threads of the team must make the same calls.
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

    /// Returns this solver with the network's part of the three arrays above in the team's fastest memory.
    template <class Team> MD_HD NetworkSolver near(Team team, const Network& net) const {
        NetworkSolver solver = *this;
        solver.scratch = team.workspace(scratch, net.links);
        solver.velocity = team.workspace(velocity, net.members);
        solver.matrix =
            team.workspace(matrix, {links[net.links.begin].couplings.begin, links[net.links.end - 1].couplings.end});
        return solver;
    }

    /// Records the links before the move, and builds LINCS's matrix. `bondVector(link)` leads from tail to head.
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

    /// Corrects `velocity` so that moving for `dt` gives the links their lengths. Returns false if that failed.
    ///
    /// LINCS (Hess et al., J. Comput. Chem. 18, 1463 (1997)) first solves for the excess b = (u.r - d) / dt. Each of
    /// its iterations then makes up for the link's rotation with b = (d - sqrt(2 d^2 - r^2)) / dt, and fails if the
    /// root is not real. SHAKE uses b = (r^2 - d^2) / (2 dt u.r) until |r^2 - d^2| < 2 shakeTolerance d^2 for every
    /// link.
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

    /// Removes from `velocity` whatever would change a link's length. Returns false if that failed.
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

    /// Returns, after a failure, an atom of the link that moving for `dt` leaves furthest from its length.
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

    /// Returns this thread's part of the virial of the corrections so far.
    template <class Team> MD_HD Tensor virial(Team team, const Network& net, float forcePerImpulse) const {
        Tensor sum{};
        team.forEach(net.links, [&](int c) {
            const LinkScratch& s = scratch[c];
            if (isOwn(c)) addVirial(sum, s.length * s.direction, (forcePerImpulse * s.impulse) * s.direction);
        });
        return sum;
    }

    MD_HD bool isOwn(int c) const { return !members[links[c].head].borrowed; }

private:
    MD_HD Vec3 relativeVelocity(int c) const { return velocity[links[c].head] - velocity[links[c].tail]; }
    MD_HD float stretchRate(int c) const { return dot(scratch[c].direction, relativeVelocity(c)); }
    MD_HD Vec3 movedBond(int c, float dt) const {
        return scratch[c].length * scratch[c].direction + dt * relativeVelocity(c);
    }

    /// Returns one link's element of A times term `n` of the series. It takes three couplings at a time, so that their
    /// loads overlap: an atom with four bonds gives each of them three.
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

    /// Does one LINCS solve, which lowers each link's stretch rate by b = `excess(link)`:
    ///
    ///     g = -S (1 + A + A^2 + ... + A^lincsOrder) S b,    S = diag(sqrt(mu_c)).
    ///
    /// For links c and e that meet at an atom of mass m, A_ce = -s_c s_e S_c S_e (u_c.u_e) / m, where s is the sign of
    /// each link's end there. Terms beyond lincsOrder keep only the couplings within triangles.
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

    /// Does SHAKE's sweeps: it gives link after link the impulse g = -mu b, where b = `excess(link)`, until b is zero
    /// for all. Links of one colour go at once. Returns false if that does not converge.
    /// The method is that of Ryckaert, Ciccotti and Berendsen, J. Comput. Phys. 23, 327 (1977).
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
