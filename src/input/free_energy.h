// The .mdp settings of a free-energy run.
#pragma once

#include <vector>

#include "physics/lambda.h"

namespace mdmini {

namespace mdp {
enum class SoftCoreFunction { Beutler, Gapsys };
enum class DhdlEnergy { No, Total, Potential, Yes };
} // namespace mdp

struct FreeEnergy {
    static constexpr double mostLambda = 1.001; // It should be 1, but delta-lambda is often rounded.

    int state = -1;         // init-lambda-state
    double initLambda = -1; // This takes the place of the state unless it is negative.
    double deltaLambda = 0;
    std::vector<Lambdas> states;
    std::vector<Lambda> listed; // the components that have derivatives and columns of their own
    int neighbours = 1;         // -1 for all states

    mdp::SoftCoreFunction softCore{};
    double scAlpha = 0, scSigma = 0, scRPower = 6;
    int scPower = 1;
    bool scCoulomb = false;
    double gapsysLj = 0, gapsysCoulomb = 0, gapsysSigma = 0;

    int nstdhdl = 0, histogramSize = 0;
    bool separateFile = true, writesDerivatives = true;
    mdp::DhdlEnergy printedEnergy{};

    bool isRerun = false; // from the flags, not the .tpr

    bool namesState() const { return initLambda < 0; }
    /// Tells whether the device advances lambda at every step.
    bool grows() const { return deltaLambda != 0 && !isRerun; }
    /// Tells whether lambda may ever change. In a rerun, that of a frame replaces init-lambda.
    bool varies() const { return deltaLambda != 0 || (isRerun && !namesState()); }

    /// The result points into `states`.
    LambdaPath path() const {
        const auto count = static_cast<int>(states.size());
        return {namesState() ? state / std::max(count - 1.0, 1.0) : initLambda, deltaLambda, states.data(), count};
    }
    Lambdas at(std::int64_t step) const {
        if (deltaLambda != 0) return path().at(step);
        return namesState() ? states.at(state) : Lambdas::all(initLambda);
    }

    Span allStates() const { return {0, static_cast<int>(states.size())}; }
    /// Returns the foreign states, whose energies are written.
    Span foreignStates() const {
        if (neighbours < 0 || !namesState()) return allStates();
        return {std::max(state - neighbours, 0), state + std::min(neighbours, allStates().end - state - 1) + 1};
    }
};

} // namespace mdmini
