// This file expands the topology's molecule types into flat arrays with an element for each atom.
#pragma once

#include "input/run_input.h"

namespace mdmini {

/// AtomTraits names the groups that an atom belongs to.
struct alignas(4) AtomTraits {
    std::uint8_t bath;       // temperature-coupling group
    std::uint8_t comGroup;   // centre-of-mass group; one past the last if it has none
    std::uint8_t frozenAxes; // a bit each for x, y and z
    std::uint8_t energyGroup;
};

/// A PerturbedAtom has a mass, charge or type that differs between the two states of a free-energy run.
struct PerturbedAtom {
    int atom;
    Ends<float> mass, charge;
    Ends<int> type;
};

/// An AtomTable is the topology written out atom by atom. All arrays but the exclusions and `perturbed` have size()
/// elements. A perturbed atom has the mass of the first step. Its charge and type are the stronger of its two, and
/// serve only for estimates of errors.
struct AtomTable {
    AtomTable() = default;
    explicit AtomTable(const RunInput& input);

    int size() const { return static_cast<int>(mass.size()); }

    /// Returns null unless the atom is perturbed.
    const PerturbedAtom* findPerturbed(int atom) const;
    /// Returns the atom's two states, which are equal unless it is perturbed.
    PerturbedAtom endsOf(int atom) const;
    /// Returns the two states of one property, such as `&PerturbedAtom::charge`, for every atom.
    template <class T> std::vector<Ends<T>> endsOfAll(Ends<T> PerturbedAtom::*property) const {
        std::vector<Ends<T>> ends(size());
        for (int atom = 0; atom < size(); ++atom) ends[atom] = endsOf(atom).*property;
        return ends;
    }
    /// These two are for the plain pair and bonded kernels, to which a perturbed atom has no charge and the type
    /// `inert`.
    std::vector<float> plainCharges() const;
    std::vector<int> plainTypes(int inert) const;

    std::vector<float> mass, charge; // u, e
    /// Forces and constraints use this. It is 0 for virtual sites and fully frozen atoms, and otherwise 1 in a
    /// minimisation.
    std::vector<float> inverseMass;
    std::vector<int> type;
    std::vector<AtomTraits> traits;
    /// Atom a excludes exclusions[exclusionStart[a] .. exclusionStart[a + 1]): ascending, and with a itself.
    std::vector<int> exclusionStart{0}, exclusions;
    std::vector<PerturbedAtom> perturbed; // in the order of the atoms
    bool anyFrozen = false;
    Ends<double> totalMass{}, totalCharge{};

private:
    void addAtom(const RunInput& input, const Atom& stored, double massLambda);
};

/// Returns the atoms per nm^3 around the typical atom, so that a vacuum gap does not dilute it. That is the sum of n^2
/// / (N v) over cells of volume v, about as wide as the cut-off, each of which holds n of the N atoms.
double effectiveDensity(const std::vector<Vec3>& positions, const DMat3& box, double cutoff);

} // namespace mdmini
