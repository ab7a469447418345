// The table of exclusions, against the sets that it is made from.
#include "forces/pairs/exclusions.h"

#include <random>
#include <set>

#include <gtest/gtest.h>

namespace mdmini {
namespace {

TEST(Exclusions, HoldForNearAndFarAtomsInEveryCopyOfAMolecule) {
    constexpr int size = 200, copies = 2;
    Topology topology;
    topology.moleculeTypes.emplace_back().atoms.resize(size);
    topology.blocks.emplace_back().count = copies;

    std::mt19937 random(3);
    std::vector<std::set<int>> excluded(size);
    for (int atom = 0; atom < size; ++atom) {
        excluded[atom].insert(atom);
        for (int k = 0; k < 30; ++k) excluded[atom].insert(static_cast<int>(random() % size));
    }
    AtomTable atoms;
    atoms.exclusionStart = {0};
    for (int atom = 0; atom < copies * size; ++atom) {
        for (const int other : excluded[atom % size]) atoms.exclusions.push_back(atom - atom % size + other);
        atoms.exclusionStart.push_back(static_cast<int>(atoms.exclusions.size()));
    }

    const ExclusionTable table(topology, atoms);
    const Exclusions view{table.rowOf.data(), table.rows.data()};
    for (int atom = 0; atom < copies * size; ++atom)
        for (int other = 0; other < copies * size; ++other) {
            const bool expected = atom / size == other / size && excluded[atom % size].contains(other % size);
            ASSERT_EQ(view.excludes(atom, other), expected) << atom << " and " << other;
            ASSERT_TRUE(!expected || view.boundsOf(atom).contains(other));
        }
}

} // namespace
} // namespace mdmini
