// This file describes the molecules of a system as a .tpr stores them: types, and blocks of copies.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/vec.h"
#include "input/function_types.h"
#include "physics/lambda.h"

namespace mdmini {

enum class ParticleType { Atom, Nucleus, Shell, Bond, VirtualSite };

/// An AtomState is what free energy can change in an atom.
struct AtomState {
    double mass = 0, charge = 0; // u, e
    int type = 0;
    bool operator==(const AtomState&) const = default;
};

/// An atom is in state A, unless it is perturbed.
struct Atom : AtomState {
    ParticleType particle{};
    int residue = 0;
    std::string name;
    int atomicNumber = 0;              // not positive if it is unknown
    std::optional<AtomState> stateB{}; // only if it differs
};

struct Residue {
    std::string name;
    int number = 0;
};

/// Each function type has a flat list, in which an entry is the index of a parameter set followed by its atoms.
using InteractionLists = std::array<std::vector<int>, functionCount>;

/// A MoleculeType describes one molecule. Its lists and exclusions number the atoms from 0 within the molecule.
struct MoleculeType {
    std::string name;
    std::vector<Atom> atoms;
    std::vector<Residue> residues;
    InteractionLists lists;
    std::vector<int> exclusionStart, exclusions; // symmetric; every atom excludes itself
};

/// A MoleculeBlock is a run of `count` consecutive molecules of one type.
struct MoleculeBlock {
    int type = 0, count = 0;
    Ends<std::vector<DVec3>> restraintPositions; // none, or one for every atom of the block
};

/// A ParameterSet holds an interaction's values in the order of FunctionInfo::layout, with angles in radians.
struct ParameterSet {
    Function function{};
    std::array<double, 12> values{};

    /// Returns the set with the values of that state, 0 for A or 1 for B, in the places of A's.
    ParameterSet inState(int state) const {
        ParameterSet set = *this;
        const int count = info(function).perturbable;
        std::copy_n(values.begin() + state * count, count, set.values.begin());
        return set;
    }
    bool isPerturbed() const { return inState(1).values != values; }
};

enum class GroupKind { Temperature = 0, Energy = 1, Acceleration = 2, Freeze = 3, CentreOfMass = 6, Compressed = 7 };

/// AtomGroups divides the atoms into the groups of one kind, such as tc-grps.
struct AtomGroups {
    std::vector<std::string> names;
    std::vector<std::uint8_t> ofAtom; // empty if all are in the first group

    int of(int atom) const { return ofAtom.empty() ? 0 : ofAtom[atom]; }
};

/// An Interaction is one entry of a list, in one copy of its molecule.
struct Interaction {
    int set;
    std::array<int, 5> atoms; // numbered over the whole system
};

/// An AtomLabel is an atom as structure files name it.
struct AtomLabel {
    int index;
    std::string_view name, residue;
    int residueNumber, atomicNumber;
};

/// A Topology is the whole system without its coordinates. Atoms are numbered from 0 in the order of the blocks.
struct Topology {
    std::string name;
    int atomCount = 0, atomTypeCount = 0;
    std::vector<ParameterSet> sets; // the first atomTypeCount^2 are the non-bonded pair table
    double repulsionPower = 12, fudgeQq = 1;
    std::vector<MoleculeType> moleculeTypes;
    std::vector<MoleculeBlock> blocks;
    InteractionLists intermolecular;
    int cmapSide = 0;
    std::vector<std::vector<double>> cmaps;
    std::array<AtomGroups, 10> groupsByKind;
    bool hasQuantumRegion = false;
    bool hasGroupsOfLargerSystem = false; // It was cut from that by gmx convert-tpr -n.

    const AtomGroups& groups(GroupKind kind) const { return groupsByKind.at(static_cast<int>(kind)); }
    double c6(int typeA, int typeB) const { return sets[typeA * atomTypeCount + typeB].values[0]; }
    double c12(int typeA, int typeB) const { return sets[typeA * atomTypeCount + typeB].values[1]; }

    /// Tells whether any molecule that is present, or the intermolecular list, has the function.
    bool uses(Function function) const;
    /// Tells whether any entry of the function has a state B that differs.
    bool perturbs(Function function) const;
    /// Tells whether any atom that is present has a state B with another value of this property.
    template <class T> bool perturbs(T AtomState::*property) const {
        return std::ranges::any_of(blocks, [&](const MoleculeBlock& block) {
            return block.count > 0 && std::ranges::any_of(moleculeTypes[block.type].atoms, [&](const Atom& atom) {
                       return atom.stateB && *atom.stateB.*property != atom.*property;
                   });
        });
    }
    bool perturbsConstraints() const {
        return perturbs(Function::Constraint) || perturbs(Function::UnconnectedConstraint);
    }
    /// Returns a text such as "atom 17 (CA of ALA 2)", counting atoms from 1 as users do.
    std::string describeAtom(int atom) const;

    /// Calls `visit` for each atom in order. Molecules of one residue, such as water, are numbered on from the highest
    /// residue of the others.
    void forEachLabel(const std::function<void(const AtomLabel&)>& visit) const;

    /// Calls `visit(type, firstAtom)` for each molecule in order.
    template <class Visit> void forEachMolecule(Visit visit) const {
        int first = 0;
        for (const MoleculeBlock& block : blocks) {
            const MoleculeType& type = moleculeTypes[block.type];
            for (int copy = 0; copy < block.count; ++copy, first += static_cast<int>(type.atoms.size()))
                visit(type, first);
        }
    }

    /// Calls `visit(Interaction)` for each entry of the function in the whole system.
    template <class Visit> void forEachInteraction(Function function, Visit visit) const {
        if (!uses(function)) return;
        const int width = info(function).atoms;
        const auto visitList = [&](const InteractionLists& lists, int first) {
            const std::vector<int>& list = lists[static_cast<int>(function)];
            for (std::size_t at = 0; at < list.size(); at += width + 1) {
                Interaction entry{list[at], {}};
                for (int k = 0; k < width; ++k) entry.atoms[k] = first + list[at + 1 + k];
                visit(entry);
            }
        };
        forEachMolecule([&](const MoleculeType& type, int first) { visitList(type.lists, first); });
        visitList(intermolecular, 0);
    }
};

} // namespace mdmini
