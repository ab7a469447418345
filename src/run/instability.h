#pragma once

#include "atoms/status.h"
#include "input/state.h"
#include "model/model.h"

namespace mdmini {

/// With its remedy. `lastGood` is the state of an earlier step.
std::string likelyCause(const Incident& incident, const State& lastGood, const Model& model);

} // namespace mdmini
