// Turns the .mdp settings into the constants of perturbed pairs.
#pragma once

#include "model/nonbonded.h"
#include "physics/soft_core.h"

namespace mdmini {

inline SoftCore softCoreOf(const Parameters& p) {
    const FreeEnergy& fe = p.freeEnergy.value();
    const auto single = [](double value) { return static_cast<float>(value); };
    const auto sixth = [&](double sigma) { return single(square(cube(sigma))); };
    if (fe.softCore == mdp::SoftCoreFunction::Gapsys)
        return {true, single(fe.gapsysLj), single(fe.gapsysCoulomb), 1, sixth(fe.gapsysSigma), 0, single(p.rcoulomb)};
    return {false,      single(fe.scAlpha), fe.scCoulomb ? single(fe.scAlpha) : 0,
            fe.scPower, sixth(fe.scSigma),  fe.scCoulomb ? sixth(fe.scSigma) : 0,
            0};
}

inline PerturbedLaw perturbedLaw(const Parameters& p, const NonbondedModel& model) {
    return {model.law, softCoreOf(p), model.ewald.coulomb ? static_cast<float>(model.ewald.coulomb->beta) : 0};
}

inline PerturbedLaw listedPerturbedLaw(const Parameters& p) {
    PairSettings bare{};
    bare.cutoff2 = bare.ljCutoff2 = HUGE_VALF;
    bare.coulombScale = static_cast<float>(coulombScale(p));
    return {bare, softCoreOf(p), 0};
}

} // namespace mdmini
