// Passes over the parts of a .tpr's input record that belong to methods that mdmini lacks. It must still know their
// length, so that it can read on and name everything that it refuses at once.
#pragma once

#include <map>

#include "io/xdr.h"

namespace mdmini::tpr {

using Names = std::vector<std::string>;
using Numbers = std::map<std::string, double>;

// Each function adds to `active` the .mdp names of the methods that it finds switched on.

/// Skips simulated tempering and expanded ensemble, for a table of so many lambda states.
void skipMovingStates(XdrReader& in, int version, int lambdas, Names& active);
/// Skips AdResS, pulling, AWH, enforced rotation and interactive MD.
void skipSteering(XdrReader& in, int version, Names& active);
/// Skips walls, electric fields, ion swapping, QM/MM and the options of modules. Returns the options of the module
/// output-control.
Numbers skipTail(XdrReader& in, int version, Names& active);

} // namespace mdmini::tpr
