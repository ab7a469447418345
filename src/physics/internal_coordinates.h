// This file has the distances, angles and dihedrals that bonded terms depend on. Each knows its gradient: `push(slope,
// f)` adds to the forces `f` of its atoms those of an energy whose derivative with respect to the coordinate is
// `slope`. `Real` is float, or on the CPU a SIMD pack of them.
#pragma once

#include "base/constants.h"
#include "base/vec.h"

namespace mdmini {

/// This is the distance of atoms I and J in nm. The vector `along` leads from J to I.
template <int I, int J, class Real = float> struct Distance {
    Vector<Real> along;
    Real value;

    MD_HD explicit Distance(const Vector<Real>* r) : along(r[I] - r[J]), value(norm(along)) {}

    MD_HD void push(Real slope, Vector<Real>* f) const {
        const Vector<Real> force = keepIf(0 < value, -slope / value) * along;
        f[I] += force;
        f[J] -= force;
    }
};

/// This is the angle between two vectors in radians, with its gradient with respect to each.
template <class Real> struct VectorAngle {
    Real value, cosine, sine;
    Vector<Real> byFirst{}, bySecond{}; // zero for parallel vectors, where the direction is undefined

    MD_HD VectorAngle(Vector<Real> a, Vector<Real> b)
        : VectorAngle(a, b, cross(a, b), inverseSqrt(norm2(a) * norm2(b))) {}

private:
    MD_HD VectorAngle(Vector<Real> a, Vector<Real> b, Vector<Real> normal, Real inverseLengths)
        : value(atan2(norm(normal), dot(a, b))), cosine(dot(a, b) * inverseLengths),
          sine(norm(normal) * inverseLengths) {
        const auto isBent = 1e-10F < sine;
        byFirst = keepIf(isBent, 1 / (norm2(a) * norm(normal))) * cross(a, normal);
        bySecond = keepIf(isBent, 1 / (norm2(b) * norm(normal))) * cross(normal, b);
    }
};

/// This is the angle at the middle one of atoms First, First + 1 and First + 2.
template <int First = 0, class Real = float> struct Angle : VectorAngle<Real> {
    MD_HD explicit Angle(const Vector<Real>* r)
        : VectorAngle<Real>(r[First] - r[First + 1], r[First + 2] - r[First + 1]) {}

    MD_HD void push(Real slope, Vector<Real>* f) const {
        f[First] -= slope * this->byFirst;
        f[First + 1] += slope * (this->byFirst + this->bySecond);
        f[First + 2] -= slope * this->bySecond;
    }
};

/// This is the dihedral of four consecutive atoms, in [-pi, pi] and zero for cis.
/// The gradient is that of Blondel and Karplus, J. Comput. Chem. 17, 1132 (1996).
template <int First = 0, class Real = float> struct Dihedral {
    Real value;
    Vector<Real> byFirst{}, byLast{}, lever{}; // zero if three atoms are in line

    MD_HD explicit Dihedral(const Vector<Real>* r)
        : Dihedral(r[First + 1] - r[First], r[First + 2] - r[First + 1], r[First + 3] - r[First + 2]) {}

    MD_HD void push(Real slope, Vector<Real>* f) const {
        f[First] -= slope * byFirst;
        f[First + 1] += slope * (byFirst + lever);
        f[First + 2] += slope * (byLast - lever);
        f[First + 3] -= slope * byLast;
    }

private:
    MD_HD Dihedral(Vector<Real> a, Vector<Real> axis, Vector<Real> c)
        : value(atan2(norm(axis) * dot(a, cross(axis, c)), dot(cross(a, axis), cross(axis, c)))) {
        const Vector<Real> m = cross(a, axis), n = cross(axis, c);
        const Real axis2 = norm2(axis), least = 1e-12F * square(axis2);
        const auto isBent = least < norm2(m) && least < norm2(n);
        byFirst = keepIf(isBent, -norm(axis) / norm2(m)) * m;
        byLast = keepIf(isBent, norm(axis) / norm2(n)) * n;
        lever = keepIf(isBent, 1 / axis2) * (dot(a, axis) * byFirst - dot(c, axis) * byLast);
    }
};

/// Returns the same angle within [-pi, pi].
MD_HD float wrapAngle(float angle) { return angle - 2 * piF * std::rint(angle * (0.5F / piF)); }

} // namespace mdmini
