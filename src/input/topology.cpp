#include "input/topology.h"

#include <algorithm>

#include <fmt/format.h>

namespace mdmini {

bool Topology::uses(Function function) const {
    const auto index = static_cast<int>(function);
    return !intermolecular[index].empty() || std::ranges::any_of(blocks, [&](const MoleculeBlock& block) {
        return block.count > 0 && !moleculeTypes[block.type].lists[index].empty();
    });
}

bool Topology::perturbs(Function function) const {
    bool found = false;
    forEachInteraction(function, [&](const Interaction& entry) { found = found || sets[entry.set].isPerturbed(); });
    return found;
}

std::string Topology::describeAtom(int atom) const {
    std::string text = fmt::format("atom {}", atom + 1);
    forEachLabel([&](const AtomLabel& label) {
        if (label.index == atom) text += fmt::format(" ({} of {} {})", label.name, label.residue, label.residueNumber);
    });
    return text;
}

void Topology::forEachLabel(const std::function<void(const AtomLabel&)>& visit) const {
    std::int64_t lastNumber = 0;
    for (const MoleculeType& molecule : moleculeTypes)
        if (molecule.residues.size() > 1)
            for (const Residue& residue : molecule.residues)
                lastNumber = std::max<std::int64_t>(lastNumber, residue.number);
    const bool loneMolecule = blocks.size() == 1 && blocks[0].count == 1;
    forEachMolecule([&](const MoleculeType& molecule, int index) {
        const bool renumbered = molecule.residues.size() == 1 && !loneMolecule;
        if (renumbered) ++lastNumber;
        for (const Atom& atom : molecule.atoms) {
            const Residue& residue = molecule.residues[atom.residue];
            visit({index++, atom.name, residue.name, renumbered ? static_cast<int>(lastNumber) : residue.number,
                   atom.atomicNumber});
        }
    });
}

} // namespace mdmini
