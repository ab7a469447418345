// The values, gradients and potentials of pull coordinates. Angles are in radians.
#pragma once

#include "base/constants.h"
#include "input/pull.h"
#include "physics/box.h"
#include "physics/internal_coordinates.h"

namespace mdmini::pull {

using Geometry = mdp::PullGeometry;
/// These lead from each odd group of a coordinate to the next one.
using Vectors = std::array<DVec3, 3>;

/// A Measure is a coordinate's value, and its gradient with respect to each vector.
struct Measure {
    double value;
    Vectors gradient;
};

MD_HD Measure measure(const PullCoordinate& c, const Vectors& vectors) {
    const DVec3 a = vectors[0], b = vectors[1];
    if (c.geometry == Geometry::Distance) return {norm(a), {norm(a) > 0 ? unit(a) : DVec3{}}};
    if (c.geometry == Geometry::DirectionRelative) {
        const double value = dot(a, unit(b));
        return {value, {unit(b), (a - value * unit(b)) / norm(b)}};
    }
    if (c.geometry == Geometry::Dihedral) {
        const std::array<Vec3, 4> r{Vec3{}, a.as<float>(), (a + b).as<float>(), (a + b + vectors[2]).as<float>()};
        const Dihedral phi(r.data());
        return {phi.value, {-phi.byFirst.as<double>(), phi.lever.as<double>(), phi.byLast.as<double>()}};
    }
    if (!c.isAngle()) return {dot(a, c.direction), {c.direction}};
    const VectorAngle angle(a.as<float>(), (c.geometry == Geometry::Angle ? b : c.direction).as<float>());
    return {angle.value, {angle.byFirst.as<double>(), angle.bySecond.as<double>()}};
}

MD_HD double wrapped(double angle) { return angle - 2 * pi * std::floor(angle / (2 * pi) + 0.5); }

/// Returns the reference value s0 at a time in ps.
MD_HD double targetOf(const PullCoordinate& c, double time) {
    const double target = (c.init + c.rate * time) * (c.isAngle() ? radiansPerDegree : 1);
    return c.geometry == Geometry::Dihedral ? wrapped(target) : target;
}

/// This is a potential U and the force -dU/ds, for a force constant of 1.
struct UnitBias {
    double energy, force;
};

/// An umbrella has U = (s - s0)^2 / 2, of which a flat bottom keeps one side. A constant force has U = s.
MD_HD UnitBias unitBias(const PullCoordinate& c, double value, double target) {
    if (c.isConstraint()) return {};
    if (c.type == mdp::PullType::ConstantForce) return {value, -1};
    double excess = c.geometry == Geometry::Dihedral ? wrapped(value - target) : value - target;
    if (c.type == mdp::PullType::FlatBottom) excess = std::max(excess, 0.0);
    if (c.type == mdp::PullType::FlatBottomHigh) excess = std::min(excess, 0.0);
    return {square(excess) / 2, -excess};
}

/// Tells whether a vector is beyond 0.49 of the box, and so about to change its image.
MD_HD bool nearsOtherImage(const PullCoordinate& c, DVec3 vector, const DMat3& box) {
    if (c.geometry == Geometry::DirectionPeriodic) return false;
    const bool isDirectional = c.geometry == Geometry::Direction || c.geometry == Geometry::Cylinder;
    double length2 = 0, width2 = HUGE_VAL;
    for (int m = 0; m < 3; ++m) {
        if (c.axes[m] == 0 || (isDirectional && c.direction[m] == 0)) continue;
        length2 += square(vector[m]);
        double own = isDirectional ? square(box[m][m]) : norm2(elementwise(box[m], c.axes));
        for (int k = m + 1; isDirectional && k < 3; ++k) own -= square(box[k][m]);
        width2 = std::min(width2, own);
    }
    return length2 > square(0.49) * width2;
}

} // namespace mdmini::pull
