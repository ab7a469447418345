// The bias of -plumed. PLUMED runs on the root's host, and gets only the atoms that it asks for at each step. As in
// GROMACS, its energy is in no term of the energy file.
#pragma once

#include "comm/ranks.h"
#include "forces/force_term.h"
#include "io/file.h"

namespace mdmini {

struct PlumedJob {
    Path input, directory;
    bool isRestart, hasOtherMembers;
};

/// The term must come after all others, since a bias on the energy scales their forces. The ranks must outlive it.
MakeForceTerm plumedMaker(PlumedJob job, Ranks& ranks);

} // namespace mdmini
