#include "run/instability.h"

#include <optional>
#include <span>

#include <fmt/format.h>

#include "physics/box.h"

namespace mdmini {
namespace {

struct Overlap {
    int first, second;
    double distance, repulsion; // nm and kJ/mol
};

/// Returns the worst overlap that `atom` or one of its bonded neighbours has with an atom that it is not excluded from.
std::optional<Overlap> findOverlap(int atom, const State& state, const Model& model) {
    constexpr double tooClose = 0.08, tooRepulsive = 1000; // closer than any bond; hundreds of times kT
    const AtomTable& atoms = model.atoms;
    const auto excludedBy = [&](int a) {
        return std::span(atoms.exclusions)
            .subspan(atoms.exclusionStart[a], atoms.exclusionStart[a + 1] - atoms.exclusionStart[a]);
    };
    const Box box = Box::from(model.input.parameters.cellOf(state.box));
    std::optional<Overlap> worst;
    for (const int first : excludedBy(atom)) // which includes itself
        for (int second = 0; second < atoms.size(); ++second) {
            const double distance = norm(box.nearImage(state.x[first] - state.x[second]));
            if (distance > model.input.parameters.cutoff() || std::ranges::binary_search(excludedBy(first), second))
                continue;
            const double c12 =
                model.nonbonded.ljTable[atoms.type[first] * model.nonbonded.typeCount + atoms.type[second]].repulsion /
                12;
            const double repulsion = c12 / std::pow(std::max(distance, 0.001), 12);
            const bool chargesMeet = distance < tooClose && atoms.charge[first] * atoms.charge[second] != 0;
            if ((repulsion > tooRepulsive || chargesMeet) && (!worst || repulsion > worst->repulsion))
                worst = {first, second, distance, repulsion};
        }
    return worst;
}

} // namespace

std::string likelyCause(const Incident& incident, const State& lastGood, const Model& model) {
    const Parameters& p = model.input.parameters;
    const bool ofBox = incident.trouble == static_cast<int>(Trouble::Box);
    if (const auto clash = ofBox ? std::nullopt : findOverlap(rankedAtom(incident.worst), lastGood, model);
        clash && volume(lastGood.box) > 0.8 * volume(model.input.box))
        return fmt::format("overlapping atoms. At step {}, {} and {} were {:.3f} nm apart. Minimise the structure, or "
                           "move them apart.",
                           lastGood.step, model.input.topology.describeAtom(clash->first),
                           model.input.topology.describeAtom(clash->second), clash->distance);

    const double before = volume(model.input.box), now = std::bit_cast<float>(incident.volumeBits);
    if (p.hasBarostat() && (ofBox || !(now > 0.8 * before && now < 1.25 * volume(lastGood.box))))
        return fmt::format(
            "{} box. Pressure coupling took its volume from {:.4g} to {:.4g} nm^3. Check ref-p and compressibility, "
            "raise tau-p, and equilibrate at constant volume first; or start from a larger system.",
            now > before ? "an exploding" : "a collapsing", before, now);
    if (ofBox)
        return fmt::format("too small a box. Start from a larger system, or {}.",
                           p.bufferTolerance > 0 ? "run with -nstlist 1" : "lower rlist and nstlist");
    return fmt::format(
        "too large a time step, dt = {:g} ps, or a system far from equilibrium. Shorten dt, constrain the bonds to "
        "hydrogen, or minimise and equilibrate further.",
        p.dt);
}

} // namespace mdmini
