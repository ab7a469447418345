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
void skipAdress(XdrReader& in, int version, Names& active);
/// Skips the pull code of GROMACS 5.0, whose coordinates shared one type and geometry.
void skipOldPull(XdrReader& in);
/// Skips AWH, enforced rotation and interactive MD.
void skipSteering(XdrReader& in, int version, Names& active);
/// Skips ion swapping, QM/MM and the options of modules. Returns the options of the module output-control, and
/// those of electric fields under names such as "electric-field-x E0".
Numbers skipTail(XdrReader& in, int version, Names& active);

} // namespace mdmini::tpr
