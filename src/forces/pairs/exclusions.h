// This file has the exclusions as a device holds them: once for each molecule type.
#pragma once

#include <map>

#include "atoms/clusters.h"
#include "model/atom_table.h"

namespace mdmini {

/// An atom's row has the number of atoms that it excludes, itself included, and then their numbers less its own,
/// ascending.
struct Exclusions {
    const int *rowOf, *rows;

    /// Returns a range of atoms that has all that `atom` excludes.
    MD_HD Span boundsOf(int atom) const {
        const int* row = rows + rowOf[atom];
        return {atom + row[1], atom + row[row[0]] + 1};
    }
    MD_HD bool excludes(int atom, int other) const {
        const int* row = rows + rowOf[atom];
        return row[lowerBound(row, {1, row[0]}, other - atom)] == other - atom;
    }
};

struct ExclusionTable {
    explicit ExclusionTable(const Topology& topology, const AtomTable& atoms) {
        std::map<const MoleculeType*, int> firstCopies;
        topology.forEachMolecule([&](const MoleculeType& type, int first) {
            const int original = firstCopies.try_emplace(&type, first).first->second;
            for (int atom = first; atom < first + std::ssize(type.atoms); ++atom) {
                rowOf.push_back(original < first ? rowOf[atom - first + original] : static_cast<int>(rows.size()));
                if (original < first) continue;
                rows.push_back(atoms.exclusionStart[atom + 1] - atoms.exclusionStart[atom]);
                for (int k = atoms.exclusionStart[atom]; k < atoms.exclusionStart[atom + 1]; ++k)
                    rows.push_back(atoms.exclusions[k] - atom);
            }
        });
    }

    std::vector<int> rowOf, rows;
};

} // namespace mdmini
