// This file flattens the topology's bonded terms and restraints into the table that the force kernels read.
#pragma once

#include "model/atom_table.h"

namespace mdmini {

struct alignas(8) BondedTerm {
    int parameters;           // where they start in the pool; -1 marks padding
    std::array<int, 5> atoms; // Spare places repeat the first.
    auto operator<=>(const BondedTerm&) const = default;
};

/// A BondedTable holds every bonded term and restraint of the system, sorted by function type.
///
/// Parameters are as physics/bonded.h wants them. A listed pair has {c6, c12, a, b}, and its Coulomb factor is qq = a
/// qi qj + b. A position restraint, plain or flat-bottomed, has six numbers before its parameters: its reference
/// position is the sum of the first three, in nm, and the next three, in box fractions.
///
/// A free-energy run has a second table, for the terms that depend on lambda. There each term has `endWidth` parameters
/// for state A, and as many for B. A listed pair has {c6, c12, qq}. Excluded pairs with a perturbed atom come under
/// Function::LennardJones, with {the c6 of LJ-PME's mesh, 0, qq}.
struct BondedTable {
    enum class Kind { Plain, Perturbed };
    static constexpr int endWidth = 12;
    /// Each function's terms are padded to whole batches, so that a warp never mixes formulas.
    static constexpr int batchSize = 32;

    BondedTable() = default;
    BondedTable(const RunInput& input, const AtomTable& atoms, Kind kind = Kind::Plain);

    std::vector<BondedTerm> terms;
    std::vector<Function> batchFunction;
    std::vector<float> pool;

private:
    /// Pads the terms that were added since the last call, which are all of this function.
    void finishBatches(Function function);
    /// Adds the values to the pool, and returns where they start.
    int store(const std::vector<double>& values);
    void addExcludedPairs(const RunInput& input, const AtomTable& atoms);
};

} // namespace mdmini
