#include "input/whole_molecules.h"

#include <map>

#include "physics/box.h"

namespace mdmini {
namespace {

bool connects(Function function) {
    using enum Function;
    return (function <= TabulatedBond && function != HarmonicPotential) || isConstraint(function) ||
           function == Settle || isVirtualSite(function);
}

struct Link {
    int placed, next;
};

/// Returns a walk through the molecule's bonds in which every link starts from an atom that was reached before.
std::vector<Link> walkBonds(const MoleculeType& molecule) {
    std::vector<std::vector<int>> neighbours(molecule.atoms.size());
    for (int id = 0; id < functionCount; ++id) {
        if (!connects(static_cast<Function>(id))) continue;
        const std::vector<int>& list = molecule.lists.at(id);
        const int width = info(static_cast<Function>(id)).atoms;
        for (std::size_t at = 0; at < list.size(); at += width + 1) {
            for (int k = 2; k <= width; ++k) {
                neighbours[list[at + 1]].push_back(list[at + k]);
                neighbours[list[at + k]].push_back(list[at + 1]);
            }
        }
    }
    std::vector<Link> walk;
    std::vector<bool> reached(neighbours.size());
    for (int start = 0; start < std::ssize(neighbours); ++start) {
        if (reached[start]) continue;
        reached[start] = true;
        for (std::vector<int> open{start}; !open.empty();) {
            const int atom = open.back();
            open.pop_back();
            for (const int next : neighbours[atom]) {
                if (reached[next]) continue;
                reached[next] = true;
                walk.push_back({atom, next});
                open.push_back(next);
            }
        }
    }
    return walk;
}

} // namespace

void makeMoleculesWhole(const Topology& top, Frame& frame) {
    const Box box = Box::from(frame.box.as<double>());
    std::map<const MoleculeType*, std::vector<Link>> walks;
    for (const MoleculeType& molecule : top.moleculeTypes) walks[&molecule] = walkBonds(molecule);
    top.forEachMolecule([&](const MoleculeType& molecule, int first) {
        for (const Link& link : walks[&molecule]) {
            Vec3& x = frame.x[first + link.next];
            const Vec3 apart = x - frame.x[first + link.placed];
            x += box.nearestImage(apart) - apart;
        }
    });
}

} // namespace mdmini
