// This file gives warnings and notes about what happened during the steps, for every kind of run.
#pragma once

#include "integrate/report.h"
#include "io/log.h"
#include "model/model.h"

namespace mdmini {

/// Notices turns what kernels have flagged into messages, and remembers what the user has been told.
class Notices {
public:
    Notices(const Model& model, Log& log) : model_(model), log_(log) {}

    /// Tells the user of the mishaps that are new since the last call.
    void tell(std::int64_t step, const Mishaps& mishaps);
    /// Warns, once, if a report shows that the solver has left a constraint far from its length without failing.
    void checkConstraints(std::int64_t step, const Report& report);

private:
    std::string describeConstraintsOf(int atom) const;

    const Model& model_;
    Log& log_;
    Mishaps told_{};
    bool toldOfLength_ = false;
};

} // namespace mdmini
