#pragma once

#include "step/status.h"
#include "system/model.h"
#include "system/state.h"

namespace mdmini {

/// With its remedy. `lastGood` is the state of an earlier step.
std::string likelyCause(const Incident& incident, const State& lastGood, const Model& model);

} // namespace mdmini
