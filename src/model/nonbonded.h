// From .mdp settings to the constants of the pair and mesh formulas.
#pragma once

#include "model/atom_table.h"
#include "physics/pair.h"
#include "physics/pme.h"

namespace mdmini {

/// 1 / (4 pi eps0 eps_r).
double coulombScale(const Parameters& p);
/// The beta with erfc(beta rcoulomb) = ewald-rtol.
double ewaldBeta(const Parameters& p);
/// What erfc is to the Coulomb mesh, this is to the dispersion mesh.
double dispersionScreening(double y);
/// The gamma with dispersionScreening(gamma rvdw) = ewald-rtol-lj.
double ewaldGamma(const Parameters& p);
/// The k of the reaction-field potential 1/r + k r^2 - c; 0 for a plain cut-off.
double reactionFieldK(const Parameters& p);
/// r^-power as vdw-modifier changes it, within the cut-off.
double modifiedPower(const Parameters& p, int power, double r);

PairSettings makePairSettings(const Parameters& p);

/// 1 / |Fourier transform of the spline|^2 for every frequency along x, then y, then z.
std::vector<float> inverseSplineModuli(const PmeSettings& law);

/// A line for the log.
std::string describePme(const PmeSettings& law);

struct NonbondedModel {
    NonbondedModel(const RunInput& input, const AtomTable& atoms);

    PairSettings law;
    int typeCount; // the topology's, and a last one without Lennard-Jones for padding
    std::vector<LjPair> ljTable;
    std::vector<std::uint8_t> typeHasLj;
    std::vector<float> ljPmeCoefficient; // per type: sqrt(c6) with a dispersion mesh, otherwise 0
    std::vector<PmeSettings> meshes;

    double coulombSelfEnergy = 0, ljSelfEnergy = 0;
    /// The energy of a net charge in its neutralising background, times the volume.
    double netChargeEnergy = 0;
};

} // namespace mdmini
