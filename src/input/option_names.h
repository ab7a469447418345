// This file names the values of the enumerated .mdp options, as mdrun's log spells them. An .mdp file ignores the case.
#pragma once

#include "input/parameters.h"

namespace mdmini::mdp {

// A value that no GROMACS has is called "number" and its number.
std::string nameOf(Pbc value);
std::string nameOf(Integrator value);
std::string nameOf(CutoffScheme value);
std::string nameOf(CommMode value);
std::string nameOf(CoulombType value);
std::string nameOf(VdwType value);
std::string nameOf(Modifier value);
std::string nameOf(DispCorr value);
std::string nameOf(Tcoupl value);
std::string nameOf(Pcoupl value);
std::string nameOf(PcouplType value);
std::string nameOf(RefcoordScaling value);
std::string nameOf(Annealing value);
std::string nameOf(WallType value);

} // namespace mdmini::mdp
