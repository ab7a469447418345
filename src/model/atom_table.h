#pragma once

#include "input/run_input.h"

namespace mdmini {

/// The groups that an atom belongs to.
struct alignas(4) AtomTraits {
    std::uint8_t bath;       // temperature-coupling group
    std::uint8_t comGroup;   // centre-of-mass group; one past the last if it has none
    std::uint8_t frozenAxes; // a bit each for x, y and z
};

/// The topology written out atom by atom.
struct AtomTable {
    AtomTable() = default;
    explicit AtomTable(const RunInput& input);

    int size() const { return static_cast<int>(mass.size()); }

    std::vector<float> mass, charge;
    /// As forces and constraints feel it: 0 for virtual sites and fully frozen atoms, 1 in a minimisation.
    std::vector<float> inverseMass;
    std::vector<int> type;
    std::vector<AtomTraits> traits;
    /// Atom a excludes exclusions[exclusionStart[a] .. exclusionStart[a + 1]): ascending, and with a itself.
    std::vector<int> exclusionStart{0}, exclusions;
    bool anyFrozen = false;
    double totalMass = 0, totalCharge = 0;
};

/// Atoms per nm^3 around the typical atom, so that a vacuum gap does not dilute it. It counts them in cells as wide
/// as the cut-off.
double effectiveDensity(const std::vector<Vec3>& positions, const DMat3& box, double cutoff);

} // namespace mdmini
