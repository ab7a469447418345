// The derivatives of bonded energies with respect to lambda, in which their parameters are linear.
//
// Each function takes the positions `r` and parameters `p` of its namesake in physics/bonded.h, and `dp`, which are the
// parameters of state B less those of state A.
#pragma once

#include "physics/bonded.h"

namespace mdmini::bonded::slope {

/// This is for V = k/2 offset^2, where the offset's origin moves by `shift`.
MD_HD float harmonic(float offset, float k, float shift, float dk) { return (0.5F * dk * offset - k * shift) * offset; }
/// The parameters start with the origin and k.
MD_HD float harmonic(float value, const float* p, const float* dp) {
    return harmonic(value - p[0], p[1], dp[0], dp[1]);
}

MD_HD float harmonicBond(const Vec3* r, const float* p, const float* dp) { return harmonic(norm(r[0] - r[1]), p, dp); }

MD_HD float gromosBond(const Vec3* r, const float* p, const float* dp) {
    return 0.5F * harmonic(norm2(r[0] - r[1]), p, dp);
}

MD_HD float morseBond(const Vec3* r, const float* p, const float* dp) {
    const float offset = norm(r[0] - r[1]) - p[0], rise = -std::expm1(-p[2] * offset);
    return dp[1] * square(rise) + 2 * p[1] * rise * (1 - rise) * (dp[2] * offset - p[2] * dp[0]);
}

MD_HD float distanceRestraint(const Vec3* r, const float* p, const float* dp) {
    const float d = norm(r[0] - r[1]);
    if (d < p[0]) return harmonic(d - p[0], p[3], dp[0], dp[3]);
    if (d <= p[2]) return harmonic(positivePart(d - p[1]), p[3], dp[1], dp[3]);
    return harmonic(d - p[1], p[3], dp[1], dp[3]) - harmonic(d - p[2], p[3], dp[2], dp[3]);
}

MD_HD float harmonicAngle(const Vec3* r, const float* p, const float* dp) { return harmonic(Angle(r).value, p, dp); }

MD_HD float gromosAngle(const Vec3* r, const float* p, const float* dp) { return harmonic(Angle(r).cosine, p, dp); }

MD_HD float linearAngle(const Vec3* r, const float* p, const float* dp) {
    const Vec3 offset = r[1] - p[1] * r[0] - (1 - p[1]) * r[2];
    return dot((0.5F * dp[0]) * offset + (p[0] * dp[1]) * (r[2] - r[0]), offset);
}

MD_HD float ureyBradley(const Vec3* r, const float* p, const float* dp) {
    return harmonicAngle(r, p, dp) + harmonic(norm(r[0] - r[2]), p + 2, dp + 2);
}

MD_HD float periodicDihedral(float phi, const float* p, const float* dp) {
    const float argument = p[2] * phi - p[0];
    return dp[1] * (1 + std::cos(argument)) + p[1] * std::sin(argument) * dp[0];
}

MD_HD float ryckaertBellemans(float phi, const float* dp) { return powerSeries<5>(-std::cos(phi), dp).energy; }

MD_HD float harmonicDihedral(float phi, const float* p, const float* dp) {
    return harmonic(wrapAngle(phi - p[0]), p[1], dp[0], dp[1]);
}

MD_HD float dihedralRestraint(float phi, const float* p, const float* dp) {
    const float offset = wrapAngle(phi - p[0]);
    return harmonic(positivePart(std::abs(offset) - p[1]), p[2], (offset < 0 ? -dp[0] : dp[0]) + dp[1], dp[2]);
}

MD_HD float angleRestraint(Vec3 first, Vec3 second, const float* p, const float* dp) {
    const float argument = p[2] * (VectorAngle(first, second).value - p[0]);
    return dp[1] * (1 - std::cos(argument)) - p[1] * p[2] * std::sin(argument) * dp[0];
}

/// The reference position moves by `shift`.
MD_HD float positionRestraint(Vec3 offset, Vec3 shift, const float* p, const float* dp) {
    float sum = 0;
    for (int axis = 0; axis < 3; ++axis) sum += harmonic(offset[axis], p[axis], shift[axis], dp[axis]);
    return sum;
}

} // namespace mdmini::bonded::slope
