// Chooses a polynomial split, a window and a coarse mesh that are at least as accurate as the input's own settings.
#pragma once

#include "forces/pme/ewald_error.h"
#include "model/model.h"

namespace mdmini {

/// These few numbers fix a plan with a polynomial split, so that one rank can choose for all.
struct EwaldChoice {
    double cutoff = 0; // nm; It is 0 if the input's plan stays.
    IVec3 meshSize{};
    double detuning = 0; // It is added to the split's usual bandwidth.
    EwaldError error{}, errorOfInput{};

    EwaldPlan plan(const RunInput& input) const;
    /// Returns a line for the log, which is empty if nothing was measured.
    std::string describe() const;
};

/// The choice follows from the input's first frame alone, so every part of a run makes the same.
EwaldChoice chooseEwald(const Model& model, int threads, bool onGpu, int rankCount);

} // namespace mdmini
