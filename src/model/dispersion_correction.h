#pragma once

#include "model/atom_table.h"

namespace mdmini {

/// What a uniform fluid would add through all that the cut-off and its modifier leave out of Lennard-Jones.
struct DispersionCorrection {
    double energyTimesVolume = 0, energyOffset = 0;
    double virialTimesVolume = 0;

    MD_HD double energy(double boxVolume) const { return energyTimesVolume / boxVolume + energyOffset; }
    /// Each diagonal element.
    MD_HD double virial(double boxVolume) const { return virialTimesVolume / boxVolume; }
};

DispersionCorrection makeDispersionCorrection(const RunInput& input, const AtomTable& atoms);

} // namespace mdmini
