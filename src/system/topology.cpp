#include "system/topology.h"

#include <algorithm>

#include <fmt/format.h>

namespace mdmini {

bool Topology::uses(Function function) const {
    const auto index = static_cast<int>(function);
    return !intermolecular[index].empty() || std::ranges::any_of(blocks, [&](const MoleculeBlock& block) {
        return block.count > 0 && !moleculeTypes[block.type].lists[index].empty();
    });
}

std::string Topology::describeAtom(int atom) const {
    std::string text = fmt::format("atom {}", atom + 1);
    forEachMolecule([&](const MoleculeType& type, int first) {
        if (atom < first || atom - first >= std::ssize(type.atoms)) return;
        const Atom& found = type.atoms[atom - first];
        const Residue& residue = type.residues[found.residue];
        text += fmt::format(" ({} of {}", found.name, residue.name);
        text += type.residues.size() > 1 ? fmt::format(" {})", residue.number) : ")";
    });
    return text;
}

} // namespace mdmini
