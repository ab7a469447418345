#include "system/list_buffer.h"

#include <map>

#include "system/constraint_table.h"
#include "system/nonbonded.h"

namespace mdmini {
namespace {

/// Variances, per axis, of how far an atom moves: with its constrained pair, and by rotating within it.
struct Spread {
    double free, rotating;
};

Spread spreadOf(double mass, double partnerMass, double partnerDistance, double kTt2) {
    if (partnerMass <= 0.4 * mass) return {kTt2 / mass, 0};
    const double share = partnerMass / (mass + partnerMass), arm2 = square(share * partnerDistance);
    const double z = std::min(kTt2 * share / (mass * arm2), std::sqrt(22.5));
    return {kTt2 / (mass + partnerMass), arm2 * z / (1 + z / 3 + 2 * z * z / 45)};
}

/// Moments 1 to 4, over k!, of how far a pair ends up inside the cut-off if it starts at least `buffer` outside.
std::array<double, 4> overshootMoments(double buffer, Spread a, Spread b) {
    const double variance = a.free + a.rotating + b.free + b.rotating, sigma = std::sqrt(variance);
    if (square(buffer) > 128 * variance) return {};
    double distance = buffer, weight = 1;
    for (const double rotating :
         {a.rotating, b.rotating}) { // rotation is in two dimensions: match its tail with a Gaussian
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

/// The share of a plain atom-pair list's error that remains with compact clusters. Four or more atoms count as four.
double clusterFactor(int atomsPerList, double density, double radius) {
    if (atomsPerList < 4) return 1;
    const double s = std::cbrt(std::sqrt(2.0) / density) / (2 * radius);
    return std::min(
        1.0, (1 + (6 * std::acos(1 / std::sqrt(3.0)) * s + std::sqrt(3.0) * s * s * (1 + 5 * s * s / 18)) / pi) / 4);
}

/// -U', U'' and -U''' at the cut-off, from a cubic through four points just inside.
template <class Potential> std::array<double, 3> slopesAt(double cutoff, Potential u) {
    const double h = 2e-4 * cutoff, u0 = u(cutoff), u1 = u(cutoff - h), u2 = u(cutoff - 2 * h), u3 = u(cutoff - 3 * h);
    return {(-11 * u0 + 18 * u1 - 9 * u2 + 2 * u3) / (6 * h), (2 * u0 - 5 * u1 + 4 * u2 - u3) / square(h),
            (u3 - 3 * u2 + 3 * u1 - u0) / cube(h)};
}

/// A virtual site moves like a particle of this mass.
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

} // namespace

double effectiveDensity(const RunInput& input) {
    const Box box = Box::from(input.box);
    IVec3 cells{};
    for (int axis = 0; axis < 3; ++axis)
        cells[axis] =
            static_cast<int>(std::clamp(std::round(input.box[axis][axis] / input.parameters.cutoff()), 1.0, 256.0));
    std::vector<int> counts(static_cast<std::size_t>(cells.x) * cells.y * cells.z);
    for (const Vec3& x : input.x) ++counts[meshIndex(MeshPoint(x, box, cells).cell, cells)];
    double sum = 0;
    for (const int count : counts) sum += square<double>(count);
    return sum * static_cast<double>(counts.size()) / (static_cast<double>(input.x.size()) * volume(input.box));
}

double bufferTemperature(const RunInput& input, const AtomTable& atoms) {
    const Parameters& p = input.parameters;
    std::vector<double> twiceKinetic(p.temperatureGroups.size());
    for (int a = 0; a < atoms.size(); ++a) twiceKinetic[atoms.traits[a].bath] += atoms.mass[a] * norm2(input.v[a]);
    double highest = 0;
    for (std::size_t g = 0; g < twiceKinetic.size(); ++g) {
        const TemperatureGroup& group = p.temperatureGroups[g];
        if ((p.hasThermostat() || p.integrator == mdp::Integrator::Sd) && group.tauT >= 0) {
            highest = std::max(highest, group.refT);
            for (const AnnealingPoint& point : group.annealingPoints) highest = std::max(highest, point.temperature);
        } else if (group.degreesOfFreedom > 0) {
            highest = std::max(highest, twiceKinetic[g] / (boltzmann * group.degreesOfFreedom));
        }
    }
    return highest;
}

BufferEstimate::BufferEstimate(const RunInput& input, const AtomTable& atoms, const SiteTable& sites, int atomsPerList)
    : input_(input), atomsPerList_(atomsPerList), density_(effectiveDensity(input)),
      temperature_(bufferTemperature(input, atoms)) {
    const Parameters& p = input.parameters;
    const double beta = p.usesCoulombMesh() ? ewaldBeta(p) : 0, k = p.usesCoulombMesh() ? 0 : reactionFieldK(p);
    coulomb_ = slopesAt(p.rcoulomb, [&](double r) { return coulombScale(p) * (std::erfc(beta * r) / r + k * r * r); });
    coulomb_[2] = 0; // its sign alternates with the second derivative's, which would understate the error
    const double gamma = p.usesDispersionMesh() ? ewaldGamma(p) : 0;
    power6_ = slopesAt(p.rvdw, [&](double r) {
        return modifiedPower(p, 6, r) - (1 - dispersionScreening(gamma * r)) / square(cube(r));
    });
    power12_ = slopesAt(p.rvdw, [&](double r) { return modifiedPower(p, 12, r); });

    const std::vector<float> mass = effectiveMasses(atoms, sites);
    std::vector<AtomClass> classOf;
    classOf.reserve(atoms.size());
    for (int a = 0; a < atoms.size(); ++a) classOf.push_back({mass[a], 0, 0, atoms.charge[a], atoms.type[a]});
    for (const auto& constraints : {listedConstraints(input.topology), waterConstraints(input.topology)}) {
        for (const DistanceConstraint& c : constraints) {
            for (const auto& [atom, partner] : {std::pair{c.first, c.second}, std::pair{c.second, c.first}}) {
                if (mass[partner] <= classOf[atom].partnerMass) continue;
                classOf[atom].partnerMass = mass[partner];
                classOf[atom].partnerDistance = c.length;
            }
        }
    }
    std::map<AtomClass, double> population;
    for (AtomClass& atom : classOf) {
        // Few classes keep the estimate quick. Rounding moves it by far less than its own error.
        atom.charge = std::round(atom.charge * 50) / 50;
        if (atom.mass > 0) ++population[atom];
    }
    classes_.assign(population.begin(), population.end());
}

/// Per atom: the energy that a list of this age misses, or the Lennard-Jones force.
double BufferEstimate::meanError(double radius, double age, bool ofLjForce) const {
    if (age <= 0 || temperature_ <= 0) return 0;
    const Parameters& p = input_.parameters;
    const Topology& top = input_.topology;
    const double kTt2 = boltzmann * temperature_ * square(age);

    // The moments depend on masses alone, and classes are sorted by those first.
    std::vector<Spread> spreads;
    std::vector<std::size_t> spreadIndex;
    for (const auto& [atom, count] : classes_) {
        const Spread spread = spreadOf(atom.mass, atom.partnerMass, atom.partnerDistance, kTt2);
        if (spreads.empty() || spreads.back().free != spread.free || spreads.back().rotating != spread.rotating)
            spreads.push_back(spread);
        spreadIndex.push_back(spreads.size() - 1);
    }
    struct Overshoot {
        double power6, power12, coulomb;
    };
    std::vector<Overshoot> overshoot;
    for (const Spread& a : spreads) {
        for (const Spread& b : spreads) {
            const double shell =
                4 * pi * square(radius + std::sqrt(a.free + a.rotating + b.free + b.rotating)) * density_;
            const auto integrate = [&](const Slopes& slopes, const std::array<double, 4>& h) {
                const int first = ofLjForce ? 0 : 1;
                return shell * (slopes[0] * h.at(first) + slopes[1] * h.at(first + 1) + slopes[2] * h.at(first + 2));
            };
            const auto lj = overshootMoments(radius - p.rvdw, a, b);
            overshoot.push_back({integrate(power6_, lj), integrate(power12_, lj),
                                 ofLjForce ? 0 : integrate(coulomb_, overshootMoments(radius - p.rcoulomb, a, b))});
        }
    }

    double sum = 0;
    for (std::size_t i = 0; i < classes_.size(); ++i) {
        for (std::size_t j = i; j < classes_.size(); ++j) {
            const auto& [a, countA] = classes_[i];
            const auto& [b, countB] = classes_[j];
            const Overshoot& o = overshoot[spreadIndex[i] * spreads.size() + spreadIndex[j]];
            const double error = top.c12(a.type, b.type) * o.power12 - top.c6(a.type, b.type) * o.power6 +
                                 a.charge * b.charge * o.coulomb;
            sum += (i == j ? countA * (countA - 1) / 2 : countA * countB) * std::abs(error);
        }
    }
    return clusterFactor(atomsPerList_, density_, radius) * sum / square<double>(top.atomCount);
}

double BufferEstimate::radiusFor(int lifetime, double driftTolerance, double pressureTolerance) const {
    const Parameters& p = input_.parameters;
    const double oldest = (lifetime - 1) * p.dt;
    const auto suffices = [&](double radius) {
        if (meanError(radius, oldest, false) > driftTolerance * lifetime * p.dt) return false;
        if (pressureTolerance <= 0) return true;
        constexpr int samples = 6; // of the list's ages
        double force = 0;
        for (int k = 0; k < samples; ++k) force += meanError(radius, oldest * (k + 0.5) / samples, true) / samples;
        return barPerPressureUnit * p.rvdw * density_ * force <= pressureTolerance;
    };
    constexpr double resolution = 0.001;
    int tooShort = -1, enough = 8191;
    while (enough - tooShort > 1) {
        const int middle = (tooShort + enough) / 2;
        (suffices(p.cutoff() + middle * resolution) ? enough : tooShort) = middle;
    }
    return p.cutoff() + enough * resolution;
}

} // namespace mdmini
