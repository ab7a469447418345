// Turns the .mdp settings and the Ewald plan into the constants of the pair and PME formulas.
#pragma once

#include "model/atom_table.h"
#include "model/ewald_plan.h"
#include "physics/pair.h"

namespace mdmini {

/// Returns 1 / (4 pi eps0 eps_r).
double coulombScale(const Parameters& p);
/// Returns the k of the reaction-field potential 1/r + k r^2 - c, which is 0 for a plain cut-off.
double reactionFieldK(const Parameters& p);
/// Returns r^-power as vdw-modifier changes it, within the cut-off.
double modifiedPower(const Parameters& p, int power, double r);

PairSettings makePairSettings(const Parameters& p, const EwaldPlan& ewald);

/// Returns a line for the log.
std::string describePme(const PmeSettings& law);

struct NonbondedModel {
    NonbondedModel(const RunInput& input, const AtomTable& atoms, EwaldPlan plan);

    EwaldPlan ewald;
    PairSettings law;
    int typeCount; // the topology's, and a last one without Lennard-Jones for padding
    std::vector<LjPair> ljTable;
    std::vector<std::uint8_t> typeHasLj;
    std::vector<float> ljPmeCoefficient; // per type: sqrt(c6) with a dispersion mesh, otherwise 0
    std::vector<PmeSettings> meshes;

    double coulombShortfall = 0; // nm; The split ends so much before the input's Coulomb cut-off.
    double coulombSelfEnergy = 0, ljSelfEnergy = 0;
    /// This is the energy of a net charge in its neutralising background, times the volume.
    double netChargeEnergy = 0;
};

} // namespace mdmini
