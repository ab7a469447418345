// This file finds the update groups: the sets of atoms that constraints or virtual sites tie together. Most are a water
// or an atom with its hydrogens. A group stays whole on one rank, so that the update needs no communication.
#pragma once

#include "model/model.h"

namespace mdmini {

/// Returns each atom's leader, which is the lowest atom of its update group.
std::vector<int> findLeaders(const Model& model);

} // namespace mdmini
