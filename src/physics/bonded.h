// This file has the potentials of the bonded terms and restraints.
//
// Each function takes the positions `r` of its atoms as nearest images and its parameters `p`, adds the forces to `f`,
// and returns the energy V in kJ/mol. model/bonded_table.cpp packs the parameters. In the formulas, x0, x1, ... are the
// positions, r is the distance of a pair, rij that of atoms i and j, theta the angle at the middle one of three atoms,
// and phi the dihedral of four, which is zero for cis.
//
// The commonest potentials are templates, so that a CPU can give them a term in each lane of a SIMD pack.
#pragma once

#include <algorithm>

#include "physics/internal_coordinates.h"

namespace mdmini::bonded {

/// A Curve holds an energy and its derivative with respect to one variable.
template <class Real> struct CurveOf { Real energy, slope; };
using Curve = CurveOf<float>;

/// V = k/2 offset^2.
template <class Real> MD_HD CurveOf<Real> harmonic(Real offset, Real k) {
    return {0.5F * k * offset * offset, k * offset};
}

/// Returns the sum of coefficients[n] x^n for n = 0 to Degree, by Horner's rule.
template <int Degree, class Real> MD_HD CurveOf<Real> powerSeries(Real x, const Real* coefficients) {
    CurveOf<Real> sum{coefficients[Degree], 0};
    MD_UNROLL
    for (int n = Degree - 1; n >= 0; --n) sum = {sum.energy * x + coefficients[n], sum.slope * x + sum.energy};
    return sum;
}

/// Evaluates the cubic that has the given values and slopes at 0 and 1.
MD_HD Curve hermite(float t, Curve at0, Curve at1) {
    const float rise = at1.energy - at0.energy;
    const std::array<float, 4> c{at0.energy, at0.slope, 3 * rise - 2 * at0.slope - at1.slope,
                                 at0.slope + at1.slope - 2 * rise};
    return powerSeries<3>(t, c.data());
}

/// V = k/2 (cos t - cos t0)^2 / sin^2 t, and the slope is dV/dt.
/// The form is from Bulacu et al., J. Chem. Theory Comput. 9, 3282 (2013).
MD_HD Curve restrictedBending(float cosine, float sine, float cosine0, float k) {
    const float offset = cosine - cosine0;
    return {0.5F * k * square(offset / sine), -k * offset * (1 - cosine * cosine0) / cube(sine)};
}

/// Adds the forces of an energy that depends on one internal coordinate, and returns that energy.
template <class Coordinate, class Real>
MD_HD Real act(const Coordinate& coordinate, CurveOf<Real> curve, Vector<Real>* f) {
    coordinate.push(curve.slope, f);
    return curve.energy;
}

/// V = k/2 (r - r0)^2, with p = {r0 in nm, k in kJ/mol/nm^2}.
template <class Real> MD_HD Real harmonicBond(const Vector<Real>* r, const Real* p, Vector<Real>* f) {
    const Distance<0, 1, Real> d(r);
    return act(d, harmonic(d.value - p[0], p[1]), f);
}

/// V = k/4 (r^2 - r0^2)^2, with p = {r0^2 in nm^2, k in kJ/mol/nm^4}.
MD_HD float gromosBond(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> d(r);
    const float offset = norm2(d.along) - p[0];
    return act(d, {0.25F * p[1] * square(offset), p[1] * offset * d.value}, f);
}

/// V = D (1 - exp(-beta (r - r0)))^2, with p = {r0 in nm, D in kJ/mol, beta in 1/nm}.
MD_HD float morseBond(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> d(r);
    const float rise = -std::expm1(-p[2] * (d.value - p[0]));
    return act(d, {p[1] * square(rise), 2 * p[1] * p[2] * rise * (1 - rise)}, f);
}

/// V = k (r - r0)^2 (1 + c (r - r0)), with p = {r0 in nm, k in kJ/mol/nm^2, c in 1/nm}. There is no factor 1/2.
MD_HD float cubicBond(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> d(r);
    const float offset = d.value - p[0];
    return act(d, {p[1] * square(offset) * (1 + p[2] * offset), p[1] * offset * (2 + 3 * p[2] * offset)}, f);
}

/// V = -k/2 b^2 ln(1 - r^2 / b^2), with p = {the greatest length b in nm, k in kJ/mol/nm^2}.
MD_HD float feneBond(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> d(r);
    const float slack = 1 - square(d.value / p[0]);
    return act(d, {-0.5F * p[1] * square(p[0]) * std::log(slack), p[1] * d.value / slack}, f);
}

/// This is the restraint potential of [ bonds ] type 10, with p = {low, high and far in nm, k in kJ/mol/nm^2}:
///     V = k/2 (r - low)^2                            below low,
///     V = 0                                          from low to high,
///     V = k/2 (r - high)^2                           from high to far,
///     V = k/2 (far - high) (2 r - far - high)        beyond far.
MD_HD float distanceRestraint(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> d(r);
    const float capped = std::min(d.value, p[2]);
    const Curve curve = harmonic(d.value < p[0] ? d.value - p[0] : std::max(capped - p[1], 0.F), p[3]);
    return act(d, {curve.energy + curve.slope * (d.value - capped), curve.slope}, f);
}

/// V = k/2 (theta - theta0)^2, with p = {theta0 in rad, k in kJ/mol/rad^2}.
template <class Real> MD_HD Real harmonicAngle(const Vector<Real>* r, const Real* p, Vector<Real>* f) {
    const Angle angle(r);
    return act(angle, harmonic(angle.value - p[0], p[1]), f);
}

/// V = k/2 (cos theta - cos theta0)^2, with p = {cos theta0, k in kJ/mol}.
MD_HD float gromosAngle(const Vec3* r, const float* p, Vec3* f) {
    const Angle angle(r);
    const Curve curve = harmonic(angle.cosine - p[0], p[1]);
    return act(angle, {curve.energy, -curve.slope * angle.sine}, f);
}

/// V = k/2 (cos theta - cos theta0)^2 / sin^2 theta, with p = {theta0 in rad, k in kJ/mol}.
MD_HD float restrictedAngle(const Vec3* r, const float* p, Vec3* f) {
    const Angle angle(r);
    return act(angle, restrictedBending(angle.cosine, angle.sine, std::cos(p[0]), p[1]), f);
}

/// V = k/2 |x1 - a x0 - (1 - a) x2|^2, with p = {k in kJ/mol/nm^2, the weight a}.
MD_HD float linearAngle(const Vec3* r, const float* p, Vec3* f) {
    const Vec3 offset = r[1] - p[1] * r[0] - (1 - p[1]) * r[2], pull = p[0] * offset;
    f[0] += p[1] * pull;
    f[1] -= pull;
    f[2] += (1 - p[1]) * pull;
    return 0.5F * dot(pull, offset);
}

/// V = k (r01 - a) (r21 - b), with p = {a and b in nm, k in kJ/mol/nm^2}.
MD_HD float bondBondCross(const Vec3* r, const float* p, Vec3* f) {
    const Distance<0, 1> first(r);
    const Distance<2, 1> second(r);
    first.push(p[2] * (second.value - p[1]), f);
    second.push(p[2] * (first.value - p[0]), f);
    return p[2] * (first.value - p[0]) * (second.value - p[1]);
}

/// V = k (r02 - c) (r01 - a + r21 - b), with p = {a, b and c in nm, k in kJ/mol/nm^2}.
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

/// V = k/2 (theta - theta0)^2 + kUB/2 (r02 - s)^2,
/// with p = {theta0 in rad, k in kJ/mol/rad^2, s in nm, kUB in kJ/mol/nm^2}.
template <class Real> MD_HD Real ureyBradley(const Vector<Real>* r, const Real* p, Vector<Real>* f) {
    const Distance<0, 2, Real> across(r);
    return harmonicAngle(r, p, f) + act(across, harmonic(across.value - p[2], p[3]), f);
}

/// V = sum of Cn (theta - theta0)^n for n = 0 to 4, with p = {theta0 in rad, C0 to C4 in kJ/mol/rad^n}.
MD_HD float quarticAngle(const Vec3* r, const float* p, Vec3* f) {
    const Angle angle(r);
    return act(angle, powerSeries<4>(angle.value - p[0], p + 1), f);
}

/// V = k (1 + cos(n phi - phi0)), with p = {phi0 in rad, k in kJ/mol, the multiplicity n}.
/// It serves proper dihedrals and periodic impropers.
template <class Real> MD_HD Real periodicDihedral(const Vector<Real>* r, const Real* p, Vector<Real>* f) {
    const Dihedral phi(r);
    const Real argument = p[2] * phi.value - p[0];
    return act(phi, {p[1] * (1 + cos(argument)), -p[1] * p[2] * sin(argument)}, f);
}

/// V = sum of Cn cos^n(phi - pi) for n = 0 to 5, with p = {C0 to C5 in kJ/mol}.
/// It also serves Fourier dihedrals, which grompp stores in this form.
template <class Real> MD_HD Real ryckaertBellemans(const Vector<Real>* r, const Real* p, Vector<Real>* f) {
    const Dihedral phi(r);
    const CurveOf<Real> series = powerSeries<5>(-cos(phi.value), p);
    return act(phi, {series.energy, series.slope * sin(phi.value)}, f);
}

/// V = k/2 (cos phi - cos phi0)^2 / sin^2 phi, with p = {phi0 in rad, k in kJ/mol}.
MD_HD float restrictedDihedral(const Vec3* r, const float* p, Vec3* f) {
    const Dihedral phi(r);
    return act(phi, restrictedBending(std::cos(phi.value), std::sin(phi.value), std::cos(p[0]), p[1]), f);
}

/// Combined bending and torsion has V = k sin^3 theta1 sin^3 theta2 (sum of an cos^n phi for n = 0 to 4),
/// with p = {k in kJ/mol, a0 to a4}. The angles theta1 and theta2 are those at atoms 1 and 2.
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

/// The improper dihedral has V = k/2 (phi - phi0)^2, with p = {phi0 in rad, k in kJ/mol/rad^2}.
/// The difference is wrapped into [-pi, pi].
MD_HD float harmonicDihedral(const Vec3* r, const float* p, Vec3* f) {
    const Dihedral phi(r);
    return act(phi, harmonic(wrapAngle(phi.value - p[0]), p[1]), f);
}

/// V = k/2 max(|phi - phi0| - w, 0)^2, with p = {phi0 and the half-width w in rad, k in kJ/mol/rad^2}.
/// The difference is wrapped into [-pi, pi].
MD_HD float dihedralRestraint(const Vec3* r, const float* p, Vec3* f) {
    const Dihedral phi(r);
    const float offset = wrapAngle(phi.value - p[0]);
    return act(phi, harmonic(std::copysign(std::max(std::abs(offset) - p[1], 0.F), offset), p[2]), f);
}

/// V = k (1 - cos(n (t - t0))), with p = {t0 in rad, k in kJ/mol, the multiplicity n}.
/// The angle t lies between x1 - x0 and x3 - x2 or, with two atoms, between x1 - x0 and the z axis.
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

/// V is interpolated in a table of a Distance, Angle or Dihedral, with p = {the first point, points per nm or rad, the
/// number of intervals}. Then each point has {V, its slope per interval} in kJ/mol.
template <class Coordinate> MD_HD float tabulated(const Vec3* r, const float* p, Vec3* f) {
    const Coordinate coordinate(r);
    const float place = (coordinate.value - p[0]) * p[1];
    const int interval = clampedIndex(place, static_cast<int>(p[2]));
    const float* ends = p + 3 + 2 * interval;
    const Curve curve = hermite(place - static_cast<float>(interval), {ends[0], ends[1]}, {ends[2], ends[3]});
    return act(coordinate, {curve.energy, curve.slope * p[1]}, f);
}

/// CMAP interpolates V(phi, psi) bicubically on a periodic grid that starts at -pi; phi is the dihedral of atoms 0 to 3
/// and psi that of atoms 1 to 4. See MacKerell, Feig and Brooks, J. Comput. Chem. 25, 1400 (2004).
/// p[0] is the number of points per side. Then each point has {V, dV/dphi, dV/dpsi, d2V/dphi dpsi} in kJ/mol, with
/// angles measured in grid spacings. The index of psi runs fastest.
MD_HD float correctionMap(const Vec3* r, const float* p, Vec3* f) {
    const Dihedral<0> phi(r);
    const Dihedral<1> psi(r);
    const int side = static_cast<int>(p[0]);
    const float perRadian = p[0] / (2 * piF), u = (phi.value + piF) * perRadian, v = (psi.value + piF) * perRadian;
    const int row = clampedIndex(u, side), column = clampedIndex(v, side);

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

/// A listed (1-4) pair has V = c12 / r^12 - c6 / r^6 with no cut-off,
/// with p = {c6 in kJ/mol nm^6, c12 in kJ/mol nm^12}.
template <class Real> MD_HD Real listedLj(const Vector<Real>* r, const Real* p, Vector<Real>* f) {
    const Distance<0, 1, Real> d(r);
    const Real r6 = 1 / cube(norm2(d.along));
    return act(d, {(p[1] * r6 - p[0]) * r6, (6 * p[0] - 12 * p[1] * r6) * r6 / d.value}, f);
}

/// A listed pair also has V = qq / r, where qq, in kJ/mol nm, includes both charges and every prefactor.
template <class Real> MD_HD Real listedCoulomb(const Vector<Real>* r, Real qq, Vector<Real>* f) {
    const Distance<0, 1, Real> d(r);
    return act(d, {qq / d.value, -qq / norm2(d.along)}, f);
}

/// V = (kx dx^2 + ky dy^2 + kz dz^2) / 2, with p = {kx, ky and kz in kJ/mol/nm^2}.
/// The vector d = `offset` leads from the reference position to the atom.
MD_HD float positionRestraint(Vec3 offset, const float* p, Vec3& f) {
    const Vec3 pull = elementwise({p[0], p[1], p[2]}, offset);
    f -= pull;
    return 0.5F * dot(pull, offset);
}

/// V = k/2 max(d - R, 0)^2 keeps an atom inside a sphere, cylinder or layer; for R < 0, V = k/2 min(d - |R|, 0)^2 keeps
/// it outside. Here p = {mx, my, mz, R in nm, k in kJ/mol/nm^2}, and d is the length of `offset` over the axes whose m
/// is 1 and not 0.
MD_HD float flatBottomRestraint(Vec3 offset, const float* p, Vec3& f) {
    const Vec3 counted = elementwise({p[0], p[1], p[2]}, offset);
    const float distance = norm(counted);
    const Curve curve = harmonic(p[3] < 0 ? std::min(distance + p[3], 0.F) : std::max(distance - p[3], 0.F), p[4]);
    if (distance == 0) return 0;
    f -= (curve.slope / distance) * counted;
    return curve.energy;
}

} // namespace mdmini::bonded
