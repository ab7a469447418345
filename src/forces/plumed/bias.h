// The conversation with PLUMED, step by step. It knows nothing of devices or ranks.
#pragma once

#include "forces/plumed/kernel.h"
#include "forces/plumed/plumed.h"

namespace mdmini::plumed {

/// The arrays have all atoms, but only the rows of those in `atoms` are ever read or written.
class Bias {
public:
    /// Checks what it can without touching a file.
    Bias(const Model& model, const PlumedJob& job);

    /// Starts a step, and finds out what PLUMED needs for it. The first call reads PLUMED's input, and opens its files.
    void ask(std::int64_t step);
    /// Adds to `forces` and `virial`. A bias on the energy also scales what they hold, and `energy` is for that alone.
    void apply(const DMat3& box, double energy, DMat3& virial);

    void noteCheckpoint() { owesCheckpoint_ = true; }
    bool asksToStop() const { return stop_ != 0; }

    std::vector<int> atoms;
    bool needsEnergy = false;
    std::vector<DVec3> positions, forces;

private:
    void start();

    const Parameters& parameters_;
    PlumedJob job_;
    std::vector<double> masses_, charges_;
    int stop_ = 0;
    bool hasStarted_ = false, owesCheckpoint_ = false;
    Kernel kernel_;
};

} // namespace mdmini::plumed
