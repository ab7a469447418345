// This file expands the topology's molecule types into flat arrays with an element for each atom.
#pragma once

#include "input/run_input.h"

namespace mdmini {

/// AtomTraits names the groups that an atom belongs to.
struct alignas(4) AtomTraits {
    std::uint8_t bath;       // temperature-coupling group
    std::uint8_t comGroup;   // centre-of-mass group; one past the last if it has none
    std::uint8_t frozenAxes; // a bit each for x, y and z
};

/// An AtomTable is the topology written out atom by atom. All arrays but the exclusions have size() elements.
struct AtomTable {
    AtomTable() = default;
    explicit AtomTable(const RunInput& input);

    int size() const { return static_cast<int>(mass.size()); }

    std::vector<float> mass, charge; // u, e
    /// Forces and constraints use this. It is 0 for virtual sites and fully frozen atoms, and otherwise 1 in a
    /// minimisation.
    std::vector<float> inverseMass;
    std::vector<int> type;
    std::vector<AtomTraits> traits;
    /// Atom a excludes exclusions[exclusionStart[a] .. exclusionStart[a + 1]): ascending, and with a itself.
    std::vector<int> exclusionStart{0}, exclusions;
    bool anyFrozen = false;
    double totalMass = 0, totalCharge = 0;
};

/// Returns the atoms per nm^3 around the typical atom, so that a vacuum gap does not dilute it. That is the sum of n^2
/// / (N v) over cells of volume v, about as wide as the cut-off, each of which holds n of the N atoms.
double effectiveDensity(const std::vector<Vec3>& positions, const DMat3& box, double cutoff);

} // namespace mdmini
