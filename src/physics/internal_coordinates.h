// This file has the distances, angles and dihedrals that bonded terms depend on. Each knows its gradient: `push(slope,
// f)` adds to the forces `f` of its atoms those of an energy whose derivative with respect to the coordinate is
// `slope`.
#pragma once

#include "base/constants.h"
#include "base/vec.h"

namespace mdmini {

/// This is the distance of atoms I and J in nm. The vector `along` leads from J to I.
template <int I, int J> struct Distance {
    Vec3 along;
    float value;

    MD_HD explicit Distance(const Vec3* r) : along(r[I] - r[J]), value(norm(along)) {}

    MD_HD void push(float slope, Vec3* f) const {
        const Vec3 force = (value > 0 ? -slope / value : 0) * along;
        f[I] += force;
        f[J] -= force;
    }
};

/// This is the angle between two vectors in radians, with its gradient with respect to each.
struct VectorAngle {
    float value, cosine, sine;
    Vec3 byFirst{}, bySecond{}; // zero for parallel vectors, where the direction is undefined

    MD_HD VectorAngle(Vec3 a, Vec3 b) : VectorAngle(a, b, cross(a, b), inverseSqrt(norm2(a) * norm2(b))) {}

private:
    MD_HD VectorAngle(Vec3 a, Vec3 b, Vec3 normal, float inverseLengths)
        : value(std::atan2(norm(normal), dot(a, b))), cosine(dot(a, b) * inverseLengths),
          sine(norm(normal) * inverseLengths) {
        if (sine < 1e-10F) return;
        byFirst = (1 / (norm2(a) * norm(normal))) * cross(a, normal);
        bySecond = (1 / (norm2(b) * norm(normal))) * cross(normal, b);
    }
};

/// This is the angle at the middle one of atoms First, First + 1 and First + 2.
template <int First = 0> struct Angle : VectorAngle {
    MD_HD explicit Angle(const Vec3* r) : VectorAngle(r[First] - r[First + 1], r[First + 2] - r[First + 1]) {}

    MD_HD void push(float slope, Vec3* f) const {
        f[First] -= slope * byFirst;
        f[First + 1] += slope * (byFirst + bySecond);
        f[First + 2] -= slope * bySecond;
    }
};

/// This is the dihedral of four consecutive atoms, in [-pi, pi] and zero for cis.
/// The gradient is that of Blondel and Karplus, J. Comput. Chem. 17, 1132 (1996).
template <int First = 0> struct Dihedral {
    float value;
    Vec3 byFirst{}, byLast{}, lever{}; // zero if three atoms are in line

    MD_HD explicit Dihedral(const Vec3* r)
        : Dihedral(r[First + 1] - r[First], r[First + 2] - r[First + 1], r[First + 3] - r[First + 2]) {}

    MD_HD void push(float slope, Vec3* f) const {
        f[First] -= slope * byFirst;
        f[First + 1] += slope * (byFirst + lever);
        f[First + 2] += slope * (byLast - lever);
        f[First + 3] -= slope * byLast;
    }

private:
    MD_HD Dihedral(Vec3 a, Vec3 axis, Vec3 c)
        : value(std::atan2(norm(axis) * dot(a, cross(axis, c)), dot(cross(a, axis), cross(axis, c)))) {
        const Vec3 m = cross(a, axis), n = cross(axis, c);
        const float axis2 = norm2(axis), least = 1e-12F * square(axis2);
        if (norm2(m) <= least || norm2(n) <= least) return;
        byFirst = (-norm(axis) / norm2(m)) * m;
        byLast = (norm(axis) / norm2(n)) * n;
        lever = (1 / axis2) * (dot(a, axis) * byFirst - dot(c, axis) * byLast);
    }
};

/// Returns the same angle within [-pi, pi].
MD_HD float wrapAngle(float angle) { return angle - 2 * piF * std::rint(angle * (0.5F / piF)); }

} // namespace mdmini
