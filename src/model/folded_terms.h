// Every rank holds the bonded terms of the whole system, so they are folded to take less of its device's memory.
#pragma once

#include "model/bonded_table.h"

namespace mdmini {

/// A batch is the stored terms from `first` on, with `shift` added to their atoms' numbers.
struct alignas(8) FoldedBatch {
    int first, shift;
};

/// TermList gives an operation the terms of a BondedTable, by their index there.
struct TermList {
    const BondedTerm* stored;
    const FoldedBatch* batches = nullptr; // null if the terms are stored as they are

    MD_HD BondedTerm operator[](int index) const {
        if (batches == nullptr) return stored[index];
        const FoldedBatch batch = batches[index / BondedTable::batchSize];
        BondedTerm term = stored[batch.first + index % BondedTable::batchSize];
        for (int& atom : term.atoms) atom += batch.shift;
        return term;
    }
};

/// Batches that differ only by a shift of their atoms' numbers are stored once. So the copies of a molecule take about
/// the room of `batchSize` of them, however many there are.
struct FoldedTerms {
    FoldedTerms() = default;
    explicit FoldedTerms(const std::vector<BondedTerm>& terms);

    std::vector<BondedTerm> stored;
    std::vector<FoldedBatch> batches;
};

} // namespace mdmini
