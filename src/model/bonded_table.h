#pragma once

#include "model/atom_table.h"

namespace mdmini {

struct alignas(8) BondedTerm {
    int parameters; // where they start in the pool; -1 marks padding
    std::array<int, 5> atoms;
};

/// Every bonded term and restraint of the system, sorted by function type.
///
/// Parameters are as physics/bonded.h wants them. A listed pair has c6, c12, a factor on the atoms' own
/// charges and a fixed charge product. A restraint starts with its reference position: nm, plus box fractions.
struct BondedTable {
    /// Each function's terms are padded to whole batches, so that a warp never mixes formulas.
    static constexpr int batchSize = 32;

    BondedTable() = default;
    BondedTable(const RunInput& input, const AtomTable& atoms);

    /// Pads the terms that were added since the last call, which are all of this function.
    void finishBatches(Function function);

    std::vector<BondedTerm> terms;
    std::vector<Function> batchFunction;
    std::vector<float> pool;
    std::vector<int> setStarts; // of each term's parameters in the pool, and its end
};

} // namespace mdmini
