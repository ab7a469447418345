// This file tells the user why a run has blown up.
#pragma once

#include "atoms/status.h"
#include "input/state.h"
#include "model/model.h"

namespace mdmini {

/// Returns the likely cause of an incident, with its remedy. `lastGood` is the state of an earlier step.
std::string likelyCause(const Incident& incident, const State& lastGood, const Model& model);

} // namespace mdmini
