// NMR distance restraints, with the time averaging of Torda, Scheek and van Gunsteren, Chem. Phys. Lett. 157, 289
// (1989).
//
// A restraint acts on R = (sum of r^-6 over its pairs)^(-1/6). Its violation d is R - up1 above up1, R - low below low,
// and 0 between. V = k d^2 / 2, and continues as a straight line beyond up2.
#pragma once

#include "forces/force_term.h"
#include "forces/term_step.h"

namespace mdmini {

std::unique_ptr<ForceTerm> makeDistanceRestraints(const Model& model, TermRegistry& registry);

namespace disre {

struct Restraint {
    Span pairs;
    int pairsPerMolecule;
    float low, up1, up2, k;
    bool isAveraged, isMixed, isConservative;

    MD_HD double violation(double distance) const {
        return distance < low ? distance - low : std::max(distance - up1, 0.0);
    }
};

struct Pair {
    std::array<int, 2> atoms; // places among the restrained atoms
    int entry;                // its place in the topology, and so in the files
};

/// Ages the weight of what came before the run, a^j, by a step.
struct AgeAverages {
    double* unfilled;
    double memory;

    MD_HD void operator()(int /*only*/) const { *unfilled *= memory; }
};

/// Applies one restraint. Every rank works out all of them, and pushes its own atoms.
struct Restrain {
    Particles particles;
    const Restraint* restraints;
    const Pair* pairs;
    const int* atoms;
    const double* shared;         // the totals of SharePositions; null on a single rank
    const double* unfilled;       // null without time averaging
    double memory;                // a = exp(-dt / tau)
    double *distances, *averages; // of each entry: r, and the mean of r^-3
    GlobalSums sums;
    bool sumsViolation;

    MD_HD EnergyAndVirial operator()(int index) const {
        const Restraint& own = restraints[index];
        const double filled = unfilled != nullptr ? 1 - *unfilled : 1;
        const double newShare = unfilled != nullptr ? (1 - memory) / filled : 1;
        double now6 = 0, mean6 = 0; // R^-6
        for (int p = own.pairs.begin; p < own.pairs.end; ++p) {
            const int entry = pairs[p].entry;
            distances[entry] = norm(separation(pairs[p]));
            const double inverse3 = 1 / cube(distances[entry]);
            averages[entry] = mix(averages[entry], inverse3, newShare);
            now6 += square(inverse3);
            mean6 += square(own.isAveraged ? averages[entry] : inverse3);
        }
        const double now = std::pow(now6, -1.0 / 6), mean = std::pow(mean6, -1.0 / 6);
        const double d = own.violation(mean), present = own.violation(now), k = filled * own.k,
                     most = own.up2 - own.up1;
        if (d == 0) return {};

        // A mixed violation is the geometric mean of the averaged and the present one.
        const double acting = own.isMixed ? std::copysign(std::sqrt(std::max(d * present, 0.0)), d) : d;
        const double tension = k * std::min(own.isConservative ? acting : acting / own.pairsPerMolecule, most);
        Tensor virial{};
        for (int p = own.pairs.begin; p < own.pairs.end && acting != 0; ++p) {
            const double r = distances[pairs[p].entry];
            double weight = 1;
            if (own.isConservative) {
                weight = std::pow(own.isAveraged ? mean * std::cbrt(averages[pairs[p].entry]) : now / r, 7);
                if (own.isMixed) weight = (d * weight + present * std::pow(now / r, 7)) / (2 * acting);
            }
            pullTogether(pairs[p], static_cast<float>(tension * weight / r), virial);
        }
        if (!particles.leads()) return {};
        if (sumsViolation) sums.add(index, sum::restraintViolation, std::abs(acting));
        return {d > most ? k * most * (d - most / 2) : k * square(d) / 2, virial};
    }

private:
    MD_HD Vec3 position(int k) const {
        if (shared == nullptr) return particles.position(atoms[k]);
        return DVec3{shared[3 * k], shared[3 * k + 1], shared[3 * k + 2]}.as<float>();
    }
    MD_HD Vec3 separation(const Pair& pair) const {
        return particles.cell->box.nearestImage(position(pair.atoms[0]) - position(pair.atoms[1]));
    }
    MD_HD void pullTogether(const Pair& pair, float tensionOverR, Tensor& virial) const {
        const Vec3 along = separation(pair), force = -tensionOverR * along;
        addVirial(virial, along, force);
        for (int end = 0; end < 2; ++end)
            if (const int atom = atoms[pair.atoms[end]]; particles.isHome(atom))
                particles.addForce(particles.slotOf[atom], (end == 0 ? 1.F : -1.F) * force);
    }
};

} // namespace disre
} // namespace mdmini
