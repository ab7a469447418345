// This file has the constructions of virtual sites: massless particles that are placed by up to four atoms i, j, k and
// l, which also take their force.
#pragma once

#include "base/vec.h"

namespace mdmini {

/// Each shape gives x_site - x_i by the formula beside it, where rij = x_j - x_i and unit(v) = v / |v|.
/// In a topology, Linear is called 1, 2 or 3, AlongBond 2fd, FixedDistance 3fd or 4fd, FixedAngle 3fad, OutOfPlane 3out
/// and AlongNormal 4fdn.
enum class SiteShape : int {
    Linear,        // a rij + b rik
    AlongBond,     // a unit(rij)
    FixedDistance, // c unit(rij + a rjk + b rjl)
    FixedAngle,    // a unit(rij) + b unit(the part of rjk normal to rij)
    OutOfPlane,    // a rij + b rik + c rij x rik
    AlongNormal,   // c unit((a rik - rij) x (b ril - rij))
};

/// SiteArms holds one vector for each of j, k and l: positions relative to i, or forces.
struct SiteArms {
    Vec3 j, k, l;
};

/// A SiteRule is a shape with its constants. A factor on a unit vector is in nm, the c of OutOfPlane is in 1/nm, and
/// the others are pure numbers. For FixedAngle, a = d cos theta and b = d sin theta, where d is the site's distance
/// from i and theta its angle to rij.
struct SiteRule {
    SiteShape shape;
    float a, b, c;

    /// Returns the site's position relative to atom i.
    MD_HD Vec3 place(const SiteArms& r) const {
        switch (shape) {
        case SiteShape::Linear: return a * r.j + b * r.k;
        case SiteShape::AlongBond: return a * unit(r.j);
        case SiteShape::FixedDistance: return c * unit(r.j + a * (r.k - r.j) + b * (r.l - r.j));
        case SiteShape::FixedAngle: return a * unit(r.j) + b * unit(normalPart(r.k, r.j));
        case SiteShape::OutOfPlane: return a * r.j + b * r.k + c * cross(r.j, r.k);
        case SiteShape::AlongNormal: return c * unit(cross(a * r.k - r.j, b * r.l - r.j));
        }
        return {};
    }

    /// Returns the parts of the site's force `f` that act on j, k and l, by the chain rule. Atom i takes the remainder.
    MD_HD SiteArms share(const SiteArms& r, Vec3 f) const {
        switch (shape) {
        case SiteShape::Linear: return {a * f, b * f, {}};
        case SiteShape::AlongBond: return {a * throughUnit(r.j, f), {}, {}};
        case SiteShape::FixedDistance: {
            const Vec3 g = c * throughUnit(r.j + a * (r.k - r.j) + b * (r.l - r.j), f);
            return {(1 - a - b) * g, a * g, b * g};
        }
        case SiteShape::FixedAngle: {
            const Vec3 normal = normalPart(r.k, r.j), g = b * throughUnit(normal, f), onK = normalPart(g, r.j);
            const Vec3 tilt = (dot(r.k, r.j) * onK + dot(g, r.j) * normal) / norm2(r.j);
            return {a * throughUnit(r.j, f) - tilt, onK, {}};
        }
        case SiteShape::OutOfPlane: return {a * f + c * cross(r.k, f), b * f + c * cross(f, r.j), {}};
        case SiteShape::AlongNormal: {
            const Vec3 u = a * r.k - r.j, v = b * r.l - r.j, g = c * throughUnit(cross(u, v), f);
            const Vec3 onU = cross(v, g), onV = cross(g, u);
            return {-(onU + onV), a * onU, b * onV};
        }
        }
        return {};
    }

private:
    MD_HD static Vec3 normalPart(Vec3 v, Vec3 axis) { return v - (dot(v, axis) / norm2(axis)) * axis; }
    /// Returns the force on v, given the force `f` on unit(v).
    MD_HD static Vec3 throughUnit(Vec3 v, Vec3 f) { return normalPart(f, v) / norm(v); }
};

} // namespace mdmini
