// Bonded terms. Each takes the positions `r` of its atoms as nearest images and its parameters `p`
// (angles in radians), adds the forces to `f`, and returns the energy.
#pragma once

#include <algorithm>

#include "physics/internal_coordinates.h"

namespace mdmini::bonded {

/// An energy of one variable, and its derivative.
struct Curve {
    float energy, slope;
};

MD_HD Curve harmonic(float offset, float k) { return {0.5F * k * offset * offset, k * offset}; }

template <int Degree> MD_HD Curve powerSeries(float x, const float* coefficients) {
    Curve sum{coefficients[Degree], 0};
    MD_UNROLL
    for (int n = Degree - 1; n >= 0; --n) sum = {sum.energy * x + coefficients[n], sum.slope * x + sum.energy};
    return sum;
}

/// k/2 (cos t - cos t0)^2 / sin^2 t. Bulacu et al., J. Chem. Theory Comput. 9, 3282 (2013).
MD_HD Curve restrictedBending(float cosine, float sine, float cosine0, float k) {
    const float offset = cosine - cosine0;
    return {0.5F * k * square(offset / sine), -k * offset * (1 - cosine * cosine0) / cube(sine)};
}

template <class Coordinate> MD_HD float act(const Coordinate& coordinate, Curve curve, Vec3* f) {
    coordinate.push(curve.slope, f);
    return curve.energy;
}

/// p: length, k
MD_HD float harmonicBond(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> d(r);
    return act(d, harmonic(d.value - p[0], p[1]), f);
}

/// p: squared length, k
MD_HD float gromosBond(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> d(r);
    const float offset = norm2(d.along) - p[0];
    return act(d, {0.25F * p[1] * square(offset), p[1] * offset * d.value}, f);
}

/// p: length, depth, steepness
MD_HD float morseBond(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> d(r);
    const float rise = -std::expm1(-p[2] * (d.value - p[0]));
    return act(d, {p[1] * square(rise), 2 * p[1] * p[2] * rise * (1 - rise)}, f);
}

/// p: length, k, cubic factor
MD_HD float cubicBond(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> d(r);
    const float offset = d.value - p[0];
    return act(d, {p[1] * square(offset) * (1 + p[2] * offset), p[1] * offset * (2 + 3 * p[2] * offset)}, f);
}

/// p: greatest length, k
MD_HD float feneBond(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> d(r);
    const float slack = 1 - square(d.value / p[0]);
    return act(d, {-0.5F * p[1] * square(p[0]) * std::log(slack), p[1] * d.value / slack}, f);
}

/// Flat from `low` to `high`, harmonic outside, linear beyond `far`. p: low, high, far, k
MD_HD float distanceRestraint(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> d(r);
    const float capped = std::min(d.value, p[2]);
    const Curve curve = harmonic(d.value < p[0] ? d.value - p[0] : std::max(capped - p[1], 0.F), p[3]);
    return act(d, {curve.energy + curve.slope * (d.value - capped), curve.slope}, f);
}

/// p: angle, k
MD_HD float harmonicAngle(const Vec3* r, const float* p, Vec3* f) {
    const Angle angle(r);
    return act(angle, harmonic(angle.value - p[0], p[1]), f);
}

/// p: cosine, k
MD_HD float gromosAngle(const Vec3* r, const float* p, Vec3* f) {
    const Angle angle(r);
    const Curve curve = harmonic(angle.cosine - p[0], p[1]);
    return act(angle, {curve.energy, -curve.slope * angle.sine}, f);
}

/// p: angle, k
MD_HD float restrictedAngle(const Vec3* r, const float* p, Vec3* f) {
    const Angle angle(r);
    return act(angle, restrictedBending(angle.cosine, angle.sine, std::cos(p[0]), p[1]), f);
}

/// p: k, weight of the first atom
MD_HD float linearAngle(const Vec3* r, const float* p, Vec3* f) {
    const Vec3 offset = r[1] - p[1] * r[0] - (1 - p[1]) * r[2], pull = p[0] * offset;
    f[0] += p[1] * pull;
    f[1] -= pull;
    f[2] += (1 - p[1]) * pull;
    return 0.5F * dot(pull, offset);
}

/// p: two lengths, k
MD_HD float bondBondCross(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> first(r);
    const Distance<2, 1> second(r);
    first.push(p[2] * (second.value - p[1]), f);
    second.push(p[2] * (first.value - p[0]), f);
    return p[2] * (first.value - p[0]) * (second.value - p[1]);
}

/// p: two lengths, the 1-3 distance, k
MD_HD float bondAngleCross(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> first(r);
    const Distance<2, 1> second(r);
    const Distance<0, 2> across(r);
    const float stretch = first.value - p[0] + second.value - p[1], opening = across.value - p[2];
    first.push(p[3] * opening, f);
    second.push(p[3] * opening, f);
    across.push(p[3] * stretch, f);
    return p[3] * stretch * opening;
}

/// p: angle, k, the 1-3 distance, its k
MD_HD float ureyBradley(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 2> across(r);
    return harmonicAngle(r, p, f) + act(across, harmonic(across.value - p[2], p[3]), f);
}

/// p: angle, five coefficients
MD_HD float quarticAngle(const Vec3* r, const float* p, Vec3* f) {
    const Angle angle(r);
    return act(angle, powerSeries<4>(angle.value - p[0], p + 1), f);
}

/// p: phase, k, multiplicity
MD_HD float periodicDihedral(const Vec3* r, const float* p, Vec3* f) {
    const Dihedral phi(r);
    const float argument = p[2] * phi.value - p[0];
    return act(phi, {p[1] * (1 + std::cos(argument)), -p[1] * p[2] * std::sin(argument)}, f);
}

/// p: six coefficients of cos(phi - pi)
MD_HD float ryckaertBellemans(const Vec3* r, const float* p, Vec3* f) {
    const Dihedral phi(r);
    const Curve series = powerSeries<5>(-std::cos(phi.value), p);
    return act(phi, {series.energy, series.slope * std::sin(phi.value)}, f);
}

/// p: angle, k
MD_HD float restrictedDihedral(const Vec3* r, const float* p, Vec3* f) {
    const Dihedral phi(r);
    return act(phi, restrictedBending(std::cos(phi.value), std::sin(phi.value), std::cos(p[0]), p[1]), f);
}

/// Combined bending and torsion. p: k, five coefficients of cos phi
MD_HD float bendingTorsion(const Vec3* r, const float* p, Vec3* f) {
    const Angle<0> first(r);
    const Angle<1> second(r);
    const Dihedral phi(r);
    const Curve series = powerSeries<4>(std::cos(phi.value), p + 1);
    const float sines = first.sine * second.sine, bySines = 3 * p[0] * square(sines) * series.energy;
    first.push(bySines * first.cosine * second.sine, f);
    second.push(bySines * first.sine * second.cosine, f);
    phi.push(-p[0] * cube(sines) * series.slope * std::sin(phi.value), f);
    return p[0] * cube(sines) * series.energy;
}

/// p: angle, k
MD_HD float harmonicDihedral(const Vec3* r, const float* p, Vec3* f) {
    const Dihedral phi(r);
    return act(phi, harmonic(wrapAngle(phi.value - p[0]), p[1]), f);
}

/// p: angle, half-width of the flat part, k
MD_HD float dihedralRestraint(const Vec3* r, const float* p, Vec3* f) {
    const Dihedral phi(r);
    const float offset = wrapAngle(phi.value - p[0]);
    return act(phi, harmonic(std::copysign(std::max(std::abs(offset) - p[1], 0.F), offset), p[2]), f);
}

/// On the angle between the vectors 0-1 and 2-3, or with two atoms between 0-1 and z. p: angle, k, multiplicity
template <int Atoms> MD_HD float angleRestraint(const Vec3* r, const float* p, Vec3* f) {
    const VectorAngle angle(r[1] - r[0], Atoms == 4 ? r[Atoms - 1] - r[Atoms - 2] : Vec3{0, 0, 1});
    const float argument = p[2] * (angle.value - p[0]), slope = p[1] * p[2] * std::sin(argument);
    f[0] += slope * angle.byFirst;
    f[1] -= slope * angle.byFirst;
    if constexpr (Atoms == 4) {
        f[2] += slope * angle.bySecond;
        f[3] -= slope * angle.bySecond;
    }
    return p[1] * (1 - std::cos(argument));
}

/// A bicubic patch over two consecutive dihedrals. MacKerell, Feig and Brooks, J. Comput. Chem. 25, 1400 (2004).
/// p: points per side, then for each point E, dE/dphi, dE/dpsi and the mixed derivative, per grid spacing.
MD_HD float correctionMap(const Vec3* r, const float* p, Vec3* f) {
    const Dihedral<0> phi(r);
    const Dihedral<1> psi(r);
    const int side = static_cast<int>(p[0]);
    const float perRadian = p[0] / (2 * piF), u = (phi.value + piF) * perRadian, v = (psi.value + piF) * perRadian;
    const int row = clampedIndex(u, side), column = clampedIndex(v, side);

    // The cubic with the given values and slopes at 0 and 1.
    const auto hermite = [](float t, Curve at0, Curve at1) {
        const float rise = at1.energy - at0.energy;
        const std::array<float, 4> c{at0.energy, at0.slope, 3 * rise - 2 * at0.slope - at1.slope,
                                     at0.slope + at1.slope - 2 * rise};
        return powerSeries<3>(t, c.data());
    };
    const auto alongPsi = [&](int atRow, int phiDerivative) {
        const float* left = p + 1 + 4 * (atRow % side * side + column) + phiDerivative;
        const float* right = p + 1 + 4 * (atRow % side * side + (column + 1) % side) + phiDerivative;
        return hermite(v - static_cast<float>(column), {left[0], left[2]}, {right[0], right[2]});
    };
    const Curve e0 = alongPsi(row, 0), d0 = alongPsi(row, 1), e1 = alongPsi(row + 1, 0), d1 = alongPsi(row + 1, 1);
    const float t = u - static_cast<float>(row);
    const Curve alongPhi = hermite(t, {e0.energy, d0.energy}, {e1.energy, d1.energy});
    phi.push(alongPhi.slope * perRadian, f);
    psi.push(hermite(t, {e0.slope, d0.slope}, {e1.slope, d1.slope}).energy * perRadian, f);
    return alongPhi.energy;
}

/// The Lennard-Jones part of a listed (1-4) pair, with no cut-off. p: c6, c12
MD_HD float listedLj(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> d(r);
    const float r6 = 1 / cube(norm2(d.along));
    return act(d, {(p[1] * r6 - p[0]) * r6, (6 * p[0] - 12 * p[1] * r6) * r6 / d.value}, f);
}

/// The Coulomb part of a listed pair; qq includes every prefactor.
MD_HD float listedCoulomb(const Vec3* r, float qq, Vec3* f) {
    const Distance<0, 1> d(r);
    return act(d, {qq / d.value, -qq / norm2(d.along)}, f);
}

/// `offset` leads from the reference position to the atom. p: k along x, y and z
MD_HD float positionRestraint(Vec3 offset, const float* p, Vec3& f) {
    const Vec3 pull = elementwise({p[0], p[1], p[2]}, offset);
    f -= pull;
    return 0.5F * dot(pull, offset);
}

/// Keeps an atom inside a sphere, cylinder or layer, or outside it if the radius is negative.
/// p: 1 for each of x, y and z that counts towards the distance, radius, k
MD_HD float flatBottomRestraint(Vec3 offset, const float* p, Vec3& f) {
    const Vec3 counted = elementwise({p[0], p[1], p[2]}, offset);
    const float distance = norm(counted);
    const Curve curve = harmonic(p[3] < 0 ? std::min(distance + p[3], 0.F) : std::max(distance - p[3], 0.F), p[4]);
    if (distance == 0) return 0;
    f -= (curve.slope / distance) * counted;
    return curve.energy;
}

} // namespace mdmini::bonded
