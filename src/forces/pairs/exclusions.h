// This file has the exclusions as a device holds them: once for each molecule type.
#pragma once

#include <map>

#include "atoms/clusters.h"
#include "model/atom_table.h"

namespace mdmini {

/// An atom's row is about the atoms that it excludes, itself included, and gives their numbers less its own. It starts
/// with a bit for each number from -64 to 63, which mostly saves a search. Their count and the ascending list follow.
struct Exclusions {
    static constexpr int wordBits = 32, nearWords = 4, nearCount = nearWords * wordBits;

    const int *rowOf, *rows;

    /// Returns a range of atoms that has all that `atom` excludes.
    MD_HD Span boundsOf(int atom) const {
        const int* list = rows + rowOf[atom] + nearWords;
        return {atom + list[1], atom + list[list[0]] + 1};
    }
    MD_HD bool excludes(int atom, int other) const {
        const int* row = rows + rowOf[atom];
        if (const unsigned bit = bitOf(other - atom); bit < nearCount)
            return (static_cast<unsigned>(row[bit / wordBits]) >> bit % wordBits & 1U) != 0;
        const int* list = row + nearWords;
        return list[lowerBound(list, {1, list[0]}, other - atom)] == other - atom;
    }
    MD_HD static unsigned bitOf(int difference) { return difference + nearCount / 2; }
};

struct ExclusionTable {
    explicit ExclusionTable(const Topology& topology, const AtomTable& atoms) {
        std::map<const MoleculeType*, int> firstCopies;
        topology.forEachMolecule([&](const MoleculeType& type, int first) {
            const int original = firstCopies.try_emplace(&type, first).first->second;
            for (int atom = first; atom < first + std::ssize(type.atoms); ++atom) {
                rowOf.push_back(original < first ? rowOf[atom - first + original] : static_cast<int>(rows.size()));
                if (original == first) addRow(atoms, atom);
            }
        });
    }

    std::vector<int> rowOf, rows;

private:
    void addRow(const AtomTable& atoms, int atom) {
        const std::size_t start = rows.size();
        rows.resize(start + Exclusions::nearWords);
        rows.push_back(atoms.exclusionStart[atom + 1] - atoms.exclusionStart[atom]);
        for (int k = atoms.exclusionStart[atom]; k < atoms.exclusionStart[atom + 1]; ++k) {
            rows.push_back(atoms.exclusions[k] - atom);
            if (const unsigned bit = Exclusions::bitOf(rows.back()); bit < Exclusions::nearCount)
                rows[start + bit / Exclusions::wordBits] |= static_cast<int>(1U << bit % Exclusions::wordBits);
        }
    }
};

} // namespace mdmini
