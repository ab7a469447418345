// This file does the work of SETTLE. It solves the constraints within a group of up to four atoms: a rigid water or
// other triangle, or an atom and its hydrogens.
//
// Bond c has the length d_c and, before the move, the vector r_c from its tail to its head. An impulse g_c r_c is added
// to the head's momentum and taken from the tail's, such that for every bond
//
//     |r_c + dt (v_head - v_tail)|^2 = d_c^2.
//
// Newton's method finds the multipliers g_c, at most three, to rounding error in two or three rounds. That is the
// solution which SETTLE has in closed form (Miyamoto and Kollman, J. Comput. Chem. 13, 952 (1992)) and to which LINCS
// converges. Working on velocities and bond vectors, never on absolute positions, keeps rounding from heating the
// system. `Real` is float, or on the CPU a SIMD pack with a group in each lane.
#pragma once

#include <algorithm>

#include "base/vec.h"

namespace mdmini {

/// In a Star, atom 0 is bound to each of the others.
template <int Bonds> struct Star {
    static constexpr int atoms = Bonds + 1, bonds = Bonds;
    MD_HD static constexpr int head(int bond) { return bond + 1; }
    MD_HD static constexpr int tail(int /*bond*/) { return 0; }
};

/// A Triangle has the bonds 0-1, 0-2 and 1-2.
struct Triangle {
    static constexpr int atoms = 3, bonds = 3;
    MD_HD static constexpr int head(int bond) { return bond == 0 ? 1 : 2; }
    MD_HD static constexpr int tail(int bond) { return bond == 2 ? 1 : 0; }
};

/// Solves a x = b and leaves x in b. It needs no pivoting, as constraint matrices are close to positive definite.
template <class Real, std::size_t N>
MD_HD void solveSmall(std::array<std::array<Real, N>, N>& a, std::array<Real, N>& b) {
    MD_UNROLL
    for (std::size_t pivot = 0; pivot < N; ++pivot) {
        const Real inverse = quickInverse(a[pivot][pivot]);
        b[pivot] *= inverse;
        MD_UNROLL
        for (std::size_t column = pivot + 1; column < N; ++column) a[pivot][column] *= inverse;
        MD_UNROLL
        for (std::size_t row = 0; row < N; ++row) {
            if (row == pivot) continue;
            b[row] -= a[row][pivot] * b[pivot];
            MD_UNROLL
            for (std::size_t column = pivot + 1; column < N; ++column)
                a[row][column] -= a[row][pivot] * a[pivot][column];
        }
    }
}

/// A RigidGroup solves the constraints of one group for one move, and sums its multipliers for the virial.
/// At least one atom of every bond must have an inverse mass above zero.
template <class Shape, class Real = float> class RigidGroup {
public:
    using Field = std::array<Vector<Real>, Shape::atoms>;
    using Mask = decltype(Real{} < Real{});

    /// `r` holds the positions as nearest images.
    MD_HD RigidGroup(const Field& r, const std::array<Real, Shape::atoms>& inverseMass) : inverseMass_(inverseMass) {
        MD_UNROLL
        for (int c = 0; c < bonds; ++c) bond_[c] = across(r, c);
    }

    /// Corrects velocities so that moving for `dt` gives the bonds their `lengths`. If nothing does,
    /// leaves them as they were and returns false.
    MD_HD Mask constrain(Field& v, float dt, const std::array<Real, 3>& lengths) {
        // The error that a round leaves is the square of the one it found, so this ends below float rounding.
        constexpr float lastRoundError = 2e-4F;
        constexpr int maxRounds = 25;
        const Field proposed = v;
        Mask close(false);
        for (int round = 0; round < maxRounds; ++round) {
            Bonds slope{};
            Numbers excess{};
            close = Mask(true);
            MD_UNROLL
            for (int c = 0; c < bonds; ++c) {
                const Vector<Real> change = dt * across(v, c);
                excess[c] = (norm2(bond_[c]) - square(lengths[c])) + dot(change, 2 * bond_[c] + change);
                slope[c] = (2 * dt) * (bond_[c] + change);
                close = close && square(excess[c]) < square(lastRoundError * square(lengths[c]));
            }
            cancel(v, excess, slope);
            if (allOf(close)) return close;
        }
        MD_UNROLL
        for (int k = 0; k < Shape::atoms; ++k)
            v[k] = {select(close, v[k].x, proposed[k].x), select(close, v[k].y, proposed[k].y),
                    select(close, v[k].z, proposed[k].z)};
        MD_UNROLL
        for (Real& multiplier : multiplier_) multiplier = keepIf(close, multiplier);
        return close;
    }

    /// Removes from velocities, or from forces over masses, whatever would change a bond's length.
    MD_HD void project(Field& v) {
        Numbers excess{};
        MD_UNROLL
        for (int c = 0; c < bonds; ++c) excess[c] = dot(bond_[c], across(v, c));
        cancel(v, excess, bond_);
    }

    /// Returns the virial of the corrections so far, -1/2 sum of r_c (x) F_c with F_c = forcePerImpulse g_c r_c.
    /// `forcePerImpulse` is one over the time in which they acted.
    MD_HD std::array<Real, 6> virial(float forcePerImpulse) const {
        std::array<Real, 6> sum{};
        MD_UNROLL
        for (int c = 0; c < bonds; ++c) addVirial(sum, bond_[c], (forcePerImpulse * multiplier_[c]) * bond_[c]);
        return sum;
    }

private:
    static constexpr int bonds = Shape::bonds;
    using Bonds = std::array<Vector<Real>, bonds>;
    using Numbers = std::array<Real, bonds>;

    MD_HD static Vector<Real> across(const Field& field, int c) {
        return field[Shape::head(c)] - field[Shape::tail(c)];
    }

    /// Returns the change in the velocity of `atom` per impulse along bond `c`.
    MD_HD Real response(int atom, int c) const {
        if (atom == Shape::head(c)) return inverseMass_[atom];
        return atom == Shape::tail(c) ? -inverseMass_[atom] : Real{};
    }

    /// Applies the impulses that zero `excess`, whose gradient in each bond's relative velocity is `slope`.
    MD_HD void cancel(Field& v, Numbers excess, const Bonds& slope) {
        std::array<Numbers, bonds> jacobian{};
        MD_UNROLL
        for (int c = 0; c < bonds; ++c) {
            MD_UNROLL
            for (int e = 0; e < bonds; ++e)
                jacobian[c][e] = (response(Shape::head(c), e) - response(Shape::tail(c), e)) * dot(slope[c], bond_[e]);
        }
        solveSmall(jacobian, excess);
        MD_UNROLL
        for (int c = 0; c < bonds; ++c) {
            multiplier_[c] -= excess[c];
            v[Shape::head(c)] -= (excess[c] * inverseMass_[Shape::head(c)]) * bond_[c];
            v[Shape::tail(c)] += (excess[c] * inverseMass_[Shape::tail(c)]) * bond_[c];
        }
    }

    std::array<Real, Shape::atoms> inverseMass_;
    Bonds bond_{};
    Numbers multiplier_{};
};

} // namespace mdmini
