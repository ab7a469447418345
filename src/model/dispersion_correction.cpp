#include "model/dispersion_correction.h"

#include "model/nonbonded.h"

namespace mdmini {
namespace {

/// Returns the mean of `coefficient(typeA, typeB)` over all pairs that are not excluded.
template <class Coefficient>
double meanOverPairs(const AtomTable& atoms, const std::vector<int>& types, int typeCount, Coefficient coefficient) {
    std::vector<double> population(typeCount);
    for (const int type : types) ++population[type];
    double sum = 0;
    for (int a = 0; a < typeCount; ++a)
        for (int b = 0; b < typeCount; ++b) sum += population[a] * population[b] * coefficient(a, b);
    for (int atom = 0; atom < atoms.size(); ++atom)
        for (int k = atoms.exclusionStart[atom]; k < atoms.exclusionStart[atom + 1]; ++k)
            sum -= coefficient(types[atom], types[atoms.exclusions[k]]);
    const double pairs = square<double>(atoms.size()) - static_cast<double>(atoms.exclusions.size());
    return pairs > 0 ? sum / pairs : 0;
}

/// Returns the integral of r^2 u(r) over the switching region, by Simpson's rule.
double switchedIntegral(const Parameters& p, int power, double from) {
    constexpr int intervals = 2000;
    const double width = (p.rvdw - from) / intervals;
    double sum = 0;
    for (int k = 0; k <= intervals; ++k) {
        const double r = from + k * width, weight = k == 0 || k == intervals ? 1 : 2 + 2 * (k % 2);
        sum += weight * r * r * modifiedPower(p, power, r);
    }
    return sum * width / 3;
}

/// Adds the correction for the term C r^-p, with C = `mean` and p = `power`, among N atoms in the volume V:
///
///     energy = 2 pi C N^2 / V (shift r1^3 / 3 + tail - integral of r^2 u) - C N shift / 2,
///     virial = -pi C N^2 / (3 V) (p tail + integral of r^3 u').
///
/// Here u(r) is r^-p as modified, and the integrals run from r1, where any switch starts, to the cut-off. Below r1, u
/// lacks only the constant `shift`. The integral of r^(2 - p) from r1 to infinity is `tail`.
void addPower(DispersionCorrection& sum, const Parameters& p, int power, double mean, double atomCount) {
    const bool switched =
        p.vdwModifier == mdp::Modifier::ForceSwitch || p.vdwModifier == mdp::Modifier::PotentialSwitch;
    const double r1 = switched ? std::max(p.rvdwSwitch, 0.01 * p.rvdw) : p.rvdw, rc = p.rvdw;
    const double shift = std::pow(r1, -power) - modifiedPower(p, power, r1);
    const double tail = std::pow(r1, 3 - power) / (power - 3), kept = switchedIntegral(p, power, r1);
    // This is the integral of r^3 u'(r), taken by parts.
    const double keptVirial =
        cube(rc) * modifiedPower(p, power, rc) - cube(r1) * modifiedPower(p, power, r1) - 3 * kept;

    sum.energyTimesVolume += mean * square(atomCount) * 2 * pi * (shift * cube(r1) / 3 + tail - kept);
    sum.energyOffset -= mean * atomCount * shift / 2; // an atom has no pair with itself
    if (p.correctsDispersionPressure())
        sum.virialTimesVolume -= mean * square(atomCount) * pi * (power * tail + keptVirial) / 3;
}

} // namespace

DispersionCorrection makeDispersionCorrection(const RunInput& input, const AtomTable& atoms, int state) {
    const Parameters& p = input.parameters;
    const Topology& top = input.topology;
    DispersionCorrection sum;
    if (p.dispCorr == mdp::DispCorr::No) return sum;
    std::vector<int> types = atoms.type;
    for (const PerturbedAtom& atom : atoms.perturbed) types[atom.atom] = atom.type.at(state);
    const double c6 = meanOverPairs(atoms, types, top.atomTypeCount, [&](int a, int b) {
        return top.c6(a, b) - (p.usesLjPme() ? std::sqrt(top.c6(a, a) * top.c6(b, b)) : 0);
    });
    addPower(sum, p, 6, -c6, atoms.size());
    if (p.dispCorr == mdp::DispCorr::AllEner || p.dispCorr == mdp::DispCorr::AllEnerPres)
        addPower(sum, p, 12,
                 meanOverPairs(atoms, types, top.atomTypeCount, [&](int a, int b) { return top.c12(a, b); }),
                 atoms.size());
    return sum;
}

} // namespace mdmini
