// The parts of a .tpr's input record that mdmini only passes over. It must still know their length,
// so that it can read on and name everything that it refuses at once.
#pragma once

#include <map>

#include "io/xdr.h"

namespace mdmini::tpr {

using Names = std::vector<std::string>;
using Numbers = std::map<std::string, double>;

// Each adds to `active` the .mdp names of the methods that it finds switched on.

/// Free energy, simulated tempering and expanded ensemble.
void skipFreeEnergy(XdrReader& in, int version, Names& active);
/// AdResS, pulling, AWH, enforced rotation and interactive MD.
void skipSteering(XdrReader& in, int version, Names& active);
/// Walls, electric fields, ion swapping, QM/MM and the options of modules. Returns those of the module output-control.
Numbers skipTail(XdrReader& in, int version, Names& active);

} // namespace mdmini::tpr
