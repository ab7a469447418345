// This file has the long-range correction to the Lennard-Jones energy and pressure (the .mdp option DispCorr).
#pragma once

#include "model/atom_table.h"

namespace mdmini {

/// A DispersionCorrection is what a uniform fluid would add through all that the cut-off and its modifier leave out of
/// Lennard-Jones. Volumes are in nm^3 and results in kJ/mol.
struct DispersionCorrection {
    double energyTimesVolume = 0, energyOffset = 0;
    double virialTimesVolume = 0;

    MD_HD double energy(double boxVolume) const { return energyTimesVolume / boxVolume + energyOffset; }
    /// Returns each diagonal element of the virial.
    MD_HD double virial(double boxVolume) const { return virialTimesVolume / boxVolume; }
};

/// `state` is 0 for A and 1 for B.
DispersionCorrection makeDispersionCorrection(const RunInput& input, const AtomTable& atoms, int state);

} // namespace mdmini
