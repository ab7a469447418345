#include "model/folded_terms.h"

#include <algorithm>
#include <map>

namespace mdmini {

FoldedTerms::FoldedTerms(const std::vector<BondedTerm>& terms) {
    using Batch = std::array<BondedTerm, BondedTable::batchSize>;
    std::map<Batch, int> firstOf;
    for (auto next = terms.begin(); next != terms.end(); next += BondedTable::batchSize) {
        const int shift = next->atoms[0];
        Batch batch{};
        std::copy_n(next, batch.size(), batch.begin());
        for (BondedTerm& term : batch)
            for (int& atom : term.atoms) atom -= shift;
        const auto [entry, isNew] = firstOf.try_emplace(batch, static_cast<int>(stored.size()));
        if (isNew) stored.insert(stored.end(), batch.begin(), batch.end());
        batches.push_back({entry->second, shift});
    }
}

} // namespace mdmini
