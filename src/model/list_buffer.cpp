// The estimate follows that of GROMACS (Páll and Hess, Comput. Phys. Commun. 184, 2641 (2013)), in three steps.
// 1. Atoms keep their thermal velocities, so in a time t each has a Gaussian displacement (`spreadOf`).
// 2. A pair that the list lacks may thus end up at a depth s inside the cut-off (`overshootMoments`).
// 3. Its missed energy is a Taylor series in s, which is summed over the pairs of a uniform fluid (`meanError`).
#include "model/list_buffer.h"

#include <map>

namespace mdmini {
namespace {

/// A Spread holds the variances of an atom's displacement, in nm^2 per axis. `free` is that of the centre of mass of
/// the atom and its constraint partner, and `rotating` that of the atom's rotation about this centre.
struct Spread {
    double free, rotating;
};

/// An atom swings around a partner that has more than this fraction of its own mass. A lighter one, such as a hydrogen
/// on a carbon, hardly holds it back, and the atom counts as free. The value is a convention taken from GROMACS.
constexpr float lightestPartner = 0.4F;

/// Returns an atom's spread after a time t, given kTt2 = kB T t^2. A free mass m has the variance kTt2 / m.
///
/// With a partner of mass m' at the distance d, the atom lies at a = w d from their centre, where w = m' / (m + m').
/// The moment of inertia is I = m a^2 / w, so the angle turned about each of two axes has the variance z = kTt2 / I.
/// The whole angle phi then has the means <phi^2> = 2 z, <phi^4> = 8 z^2 and <phi^6> = 48 z^3. The atom moves by a
/// chord, and half of the chord's mean square falls on each of the two axes:
///
///     a^2 <1 - cos phi> = a^2 z (1 - z/3 + z^2/15 - ...) = a^2 z / (1 + z/3 + 2 z^2/45 + ...).
///
/// The second form, cut off there, stays bounded as motion on a sphere must. It peaks at z^2 = 45/2 = 22.5, and z is
/// capped at the peak so that an older list never seems safer.
Spread spreadOf(double mass, double partnerMass, double partnerDistance, double kTt2) {
    if (partnerMass == 0) return {kTt2 / mass, 0};
    const double share = partnerMass / (mass + partnerMass), arm2 = square(share * partnerDistance);
    const double z = std::min(kTt2 * share / (mass * arm2), std::sqrt(22.5));
    return {kTt2 / (mass + partnerMass), arm2 * z / (1 + z / 3 + 2 * z * z / 45)};
}

/// Returns H1 to H4, where Hk = <max(x - buffer, 0)^k> / k! and x is how far the two atoms approach each other. For a
/// Gaussian x, H0 is the tail's probability, and integration by parts gives k Hk = variance H(k-2) - buffer H(k-1).
///
/// Rotation moves an atom within a plane, so that its part of x has the density sqrt(pi / (8 v)) erfc(|x| / sqrt(2 v)),
/// with v = `rotating`. That is replaced by a shifted and weighted Gaussian of variance v, which has the same value and
/// slope at y, the part of the buffer that the rotation is most likely to cover.
std::array<double, 4> overshootMoments(double buffer, Spread a, Spread b) {
    const double variance = a.free + a.rotating + b.free + b.rotating, sigma = std::sqrt(variance);
    // With 128 = 2 * 8^2, the tail that is dropped is below erfc(8) = 1e-29, and e / c below cannot become 0 / 0.
    if (square(buffer) > 128 * variance) return {};
    double distance = buffer, weight = 1;
    for (const double rotating : {a.rotating, b.rotating}) {
        if (rotating <= 0) continue;
        const double y = buffer * rotating / variance, e = std::exp(-y * y / (2 * rotating));
        const double c = std::erfc(y / std::sqrt(2 * rotating));
        distance += std::sqrt(2 * rotating / pi) * e / c - y;
        weight *= pi / 2 * c * std::exp(e * e / (pi * c * c));
    }
    const double h0 = weight * std::erfc(distance / std::sqrt(2 * variance)) / 2;
    const double h1 = weight * sigma * std::exp(-square(distance) / (2 * variance)) / std::sqrt(2 * pi) - distance * h0;
    const double h2 = (variance * h0 - distance * h1) / 2, h3 = (variance * h1 - distance * h2) / 3;
    return {h1, h2, h3, (variance * h2 - distance * h3) / 4};
}

/// Returns the fraction of a plain atom-pair list's error that remains with compact clusters.
///
/// A cluster's list holds all that is within `radius` of any of its atoms. So a missing atom can enter only through the
/// part of an atom's sphere that the other spheres leave exposed. Four or more atoms count as a regular tetrahedron
/// with the edge of close packing, (sqrt(2) / density)^(1/3), and s is half that edge over the radius.
///
/// For s = 0, each atom keeps a spherical triangle of solid angle pi, out of 4 pi. Its sides move outwards by the angle
/// asin(s). That adds s times the perimeter, 3 acos(-1/3) = 6 acos(1 / sqrt(3)), and s^2 tan(30 degrees) at each of the
/// three corners, which makes sqrt(3) s^2. The factor 1 + 5 s^2 / 18 is the next order of the expansion.
double clusterFactor(int atomsPerList, double density, double radius) {
    if (atomsPerList < 4) return 1;
    const double s = std::cbrt(std::sqrt(2.0) / density) / (2 * radius);
    return std::min(
        1.0, (1 + (6 * std::acos(1 / std::sqrt(3.0)) * s + std::sqrt(3.0) * s * s * (1 + 5 * s * s / 18)) / pi) / 4);
}

/// Returns -U', U'' and -U''' at the cut-off, from a cubic through four points just inside.
template <class Potential> std::array<double, 3> slopesAt(double cutoff, Potential u) {
    const double h = 2e-4 * cutoff, u0 = u(cutoff), u1 = u(cutoff - h), u2 = u(cutoff - 2 * h), u3 = u(cutoff - 3 * h);
    return {(-11 * u0 + 18 * u1 - 9 * u2 + 2 * u3) / (6 * h), (2 * u0 - 5 * u1 + 4 * u2 - u3) / square(h),
            (u3 - 3 * u2 + 3 * u1 - u0) / cube(h)};
}

/// Returns the same for the polynomial split, whose potential at a depth s is s^2 (a + b s) to a good approximation.
/// The first term alone can be nearly zero, so the second is taken from the depth that the fastest atoms reach.
std::array<double, 3> slopesOfPolynomial(const CoulombSplit& split, double scale) {
    const auto overSquare = [&](double s) { return scale * std::abs(split.shortRange(split.cutoff - s)) / square(s); };
    const double deep = 0.1 * split.cutoff, a = overSquare(0.01 * deep);
    return {0, 2 * a, 6 * std::max(overSquare(deep) - a, 0.0) / deep};
}

/// Returns the masses, giving each virtual site that of a particle which would move as far. A linear site has 1/m = sum
/// of weight^2 / mass over its parents, and any other takes the mass of its lightest parent.
std::vector<float> effectiveMasses(const AtomTable& atoms, const SiteTable& sites) {
    std::vector<float> mass = atoms.mass;
    for (const VirtualSite& site : sites.sites) {
        const std::array<float, 3> linear{1 - site.rule.a - site.rule.b, site.rule.a, site.rule.b};
        float inverse = 0;
        for (int k = 0; k < site.parents.size(); ++k) {
            const SiteParent& parent = sites.parents[site.parents.begin + k];
            if (site.isMean) inverse += square(parent.weight) / mass[parent.atom];
            else if (site.rule.shape == SiteShape::Linear) inverse += square(linear.at(k)) / mass[parent.atom];
            else inverse = std::max(inverse, 1 / mass[parent.atom]);
        }
        mass[site.atom] = 1 / inverse;
    }
    return mass;
}

using Inertia = BufferEstimate::Inertia;

std::vector<Inertia> inertiasOfAtoms(const Model& model) {
    const std::vector<float> mass = effectiveMasses(model.atoms, model.sites);
    std::vector<Inertia> inertias(mass.size());
    std::ranges::transform(mass, inertias.begin(), [](float own) { return Inertia{own > 0 ? own : 0, 0, 0}; });
    const Topology& top = model.input.topology;
    for (const auto& constraints : {listedConstraints(model.input), waterConstraints(top)})
        for (const DistanceConstraint& c : constraints)
            for (const auto& [atom, partner] : {std::pair{c.first, c.second}, std::pair{c.second, c.first}})
                if (mass[partner] > std::max(inertias[atom].partnerMass, lightestPartner * mass[atom]) && c.length > 0)
                    inertias[atom] = {inertias[atom].mass, mass[partner], c.length};
    return inertias;
}

/// Sorts the keys of `binOf` into a few bins of equal width on a logarithmic scale, and returns the lightest of each.
/// A protein in water has about a dozen inertias, which stay apart.
std::vector<Inertia> sortIntoBins(std::map<Inertia, int>& binOf) {
    constexpr std::size_t mostBins = 24;
    for (double width = 0.01;; width *= 2) {
        std::map<std::array<double, 3>, int> bins;
        std::vector<Inertia> lightest;
        const auto place = [&](float value) { return std::floor(std::log(value) / width); };
        for (auto& [inertia, bin] : binOf) {
            const std::array key{place(inertia.mass), place(inertia.partnerMass), place(inertia.partnerDistance)};
            const auto [entry, isNew] = bins.try_emplace(key, static_cast<int>(lightest.size()));
            if (isNew) lightest.push_back(inertia);
            bin = entry->second;
        }
        if (lightest.size() <= mostBins || width > 100) return lightest;
    }
}

/// Returns the shortest radius from `cutoff` on that suffices.
template <class Suffices> double shortestRadius(double cutoff, Suffices suffices) {
    constexpr double resolution = 0.001;
    int tooShort = -1, enough = 8191; // buffers in units of the resolution, for 13 bisections
    while (enough - tooShort > 1) {
        const int middle = (tooShort + enough) / 2;
        (suffices(cutoff + middle * resolution) ? enough : tooShort) = middle;
    }
    return cutoff + enough * resolution;
}

} // namespace

BufferEstimate::BufferEstimate(const Model& model, int atomsPerList)
    : input_(model.input), atomsPerList_(atomsPerList),
      coulombCutoff_(input_.parameters.rcoulomb - model.nonbonded.coulombShortfall) {
    const Parameters& p = input_.parameters;
    const EwaldPlan& ewald = model.nonbonded.ewald;
    coulomb_ = slopesAt(coulombCutoff_, [&](double r) {
        return coulombScale(p) * (ewald.coulomb ? ewald.coulomb->shortRange(r) : 1 / r + reactionFieldK(p) * r * r);
    });
    coulomb_[2] = 0; // its sign alternates with the second derivative's, which would understate the error
    if (ewald.coulomb && ewald.coulomb->polynomial) coulomb_ = slopesOfPolynomial(*ewald.coulomb, coulombScale(p));
    power6_ = slopesAt(p.rvdw, [&](double r) {
        return modifiedPower(p, 6, r) - (ewald.dispersion ? ewald.dispersion->meshShare(r) : 0) / square(cube(r));
    });
    power12_ = slopesAt(p.rvdw, [&](double r) { return modifiedPower(p, 12, r); });

    const std::vector<Inertia> ofAtom = inertiasOfAtoms(model);
    std::map<Inertia, int> binOf;
    for (const Inertia& inertia : ofAtom)
        if (inertia.mass > 0) binOf.try_emplace(inertia);
    inertias_ = sortIntoBins(binOf);
    std::vector<int> poolOfAtom(ofAtom.size(), -1);
    for (std::size_t a = 0; a < ofAtom.size(); ++a) {
        const float q = model.atoms.charge[a];
        if (ofAtom[a].mass > 0) poolOfAtom[a] = signs * binOf[ofAtom[a]] + (q < 0 ? 0 : 1) + (q > 0 ? 1 : 0);
    }
    sumOverPairs(model.atoms, poolOfAtom);
}

void BufferEstimate::sumOverPairs(const AtomTable& atoms, const std::vector<int>& poolOfAtom) {
    const Topology& top = input_.topology;
    const std::size_t pools = signs * inertias_.size();
    std::vector population(pools, std::vector<double>(top.atomTypeCount));
    std::vector<double> charge(pools);
    for (int a = 0; a < atoms.size(); ++a) {
        if (poolOfAtom[a] < 0) continue;
        ++population[poolOfAtom[a]][atoms.type[a]];
        charge[poolOfAtom[a]] += atoms.charge[a];
    }
    sums_.assign(pools, std::vector<PairSums>(pools));
    for (std::size_t g = 0; g < pools; ++g) {
        std::vector<PairSums> withType(top.atomTypeCount); // of the pool with one atom of each type
        for (int own = 0; own < top.atomTypeCount; ++own)
            for (int other = 0; population[g][own] > 0 && other < top.atomTypeCount; ++other) {
                withType[other].c6 += population[g][own] * std::abs(top.c6(own, other));
                withType[other].c12 += population[g][own] * std::abs(top.c12(own, other));
            }
        for (std::size_t h = 0; h < pools; ++h) {
            sums_[g][h].qq = charge[g] * charge[h];
            for (int other = 0; other < top.atomTypeCount; ++other) {
                sums_[g][h].c6 += population[h][other] * withType[other].c6;
                sums_[g][h].c12 += population[h][other] * withType[other].c12;
            }
        }
    }
}

/// Returns the energy per atom that a list of this age (in ps) misses, or else the Lennard-Jones force.
///
/// A pair at the depth s inside the cut-off has the energy -U' s + U'' s^2 / 2 - U''' s^3 / 6. Integrating over all
/// starting distances beyond `radius` raises each power by one, which gives -U' H2 + U'' H3 - U''' H4; the force has H1
/// to H3 instead. Such pairs start in a shell of area 4 pi (radius + sigma)^2, where sigma^2 is their variance. Errors
/// of different pools are not allowed to cancel.
double BufferEstimate::meanError(Fluid fluid, double radius, double age, Missed what) const {
    const bool ofLjForce = what == Missed::LjForce, ofLj = what != Missed::CoulombEnergy;
    if (age <= 0) return 0;
    const Parameters& p = input_.parameters;
    std::vector<Spread> spreads;
    for (const Inertia& atom : inertias_)
        spreads.push_back(
            spreadOf(atom.mass, atom.partnerMass, atom.partnerDistance, boltzmann * fluid.temperature * square(age)));

    const auto errorBetween = [&](std::size_t i, std::size_t j) {
        const Spread a = spreads[i], b = spreads[j];
        const auto integrate = [first = ofLjForce ? 0 : 1](const Slopes& slopes, const std::array<double, 4>& h) {
            return slopes[0] * h.at(first) + slopes[1] * h.at(first + 1) + slopes[2] * h.at(first + 2);
        };
        const auto lj = ofLj ? overshootMoments(radius - p.rvdw, a, b) : std::array<double, 4>{};
        const double power6 = integrate(power6_, lj), power12 = integrate(power12_, lj);
        const double coulomb = ofLjForce || what == Missed::LjEnergy
                                   ? 0
                                   : integrate(coulomb_, overshootMoments(radius - coulombCutoff_, a, b));
        double error = 0;
        for (int k = 0; k < square(signs); ++k) {
            const PairSums& pairs = sums_[signs * i + k / signs][signs * j + k % signs];
            error += std::abs(pairs.c12 * power12 - pairs.c6 * power6 + pairs.qq * coulomb);
        }
        return error * 4 * pi * square(radius + std::sqrt(a.free + a.rotating + b.free + b.rotating)) * fluid.density;
    };
    double sum = 0;
    for (std::size_t i = 0; i < spreads.size(); ++i)
        for (std::size_t j = i; j < spreads.size(); ++j) sum += (i == j ? 0.5 : 1) * errorBetween(i, j);
    return clusterFactor(atomsPerList_, fluid.density, radius) * sum / square<double>(input_.topology.atomCount);
}

double BufferEstimate::radiusFor(Fluid fluid, int lifetime, double driftTolerance, double pressureTolerance) const {
    const Parameters& p = input_.parameters;
    const double oldest = (lifetime - 1) * p.dt;
    const Missed what = coulombCutoff_ < p.rcoulomb ? Missed::LjEnergy : Missed::Energy;
    const auto suffices = [&](double radius) {
        if (meanError(fluid, radius, oldest, what) > driftTolerance * lifetime * p.dt) return false;
        if (pressureTolerance <= 0) return true;
        constexpr int samples = 6; // of the list's ages
        double force = 0;
        for (int k = 0; k < samples; ++k)
            force += meanError(fluid, radius, oldest * (k + 0.5) / samples, Missed::LjForce) / samples;
        return barPerPressureUnit * p.rvdw * fluid.density * force <= pressureTolerance;
    };
    return shortestRadius(p.cutoff(), suffices);
}

double BufferEstimate::coulombRadiusFor(Fluid fluid, int lifetime, double driftTolerance) const {
    const double dt = input_.parameters.dt;
    return shortestRadius(coulombCutoff_, [&](double radius) {
        return meanError(fluid, radius, (lifetime - 1) * dt, Missed::CoulombEnergy) <= driftTolerance * lifetime * dt;
    });
}

} // namespace mdmini
