// Folded bonded terms, against the list that they are made from.
#include "model/folded_terms.h"

#include <random>

#include <gtest/gtest.h>

namespace mdmini {
namespace {

TEST(FoldedTerms, GiveEveryTermBackAndDoNotGrowWithTheCopiesOfAMolecule) {
    constexpr int atomsEach = 40, termsEach = 101, copies = 500;
    std::mt19937 random(5);
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    std::vector<BondedTerm> molecule(termsEach), terms;
    for (BondedTerm& term : molecule) {
        term.parameters = below(7);
        for (int& atom : term.atoms) atom = below(atomsEach);
    }
    for (int copy = 0; copy < copies; ++copy)
        for (BondedTerm term : molecule) {
            for (int& atom : term.atoms) atom += copy * atomsEach;
            terms.push_back(term);
        }
    terms[1000].parameters = 7; // A batch with other parameters must not pass for a copy.
    terms.resize(roundUp(termsEach * copies, BondedTable::batchSize), {-1, {}});

    const FoldedTerms folded(terms);
    const TermList list{folded.stored.data(), folded.batches.data()};
    for (int index = 0; index < std::ssize(terms); ++index) ASSERT_EQ(list[index], terms[index]) << index;
    EXPECT_LE(folded.stored.size(), (termsEach + 2) * BondedTable::batchSize);
}

} // namespace
} // namespace mdmini
