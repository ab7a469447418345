// How long-range forces are divided between the pairs and the PME mesh.
//
// Every Ewald term comes from this one plan: the pair and exclusion terms, the self and net-charge energies, the mesh's
// influence function and the list buffer. So they cannot disagree. The Coulomb terms leave out 1 / (4 pi eps0 eps_r).
#pragma once

#include <optional>

#include "input/parameters.h"
#include "physics/pme.h"

namespace mdmini {

/// Ewald's split of the Coulomb potential: 1/r = erfc(beta r)/r + erf(beta r)/r. The mesh takes the second, smooth
/// part.
struct CoulombSplit {
    double cutoff;   // nm
    double beta;     // 1/nm
    double atCutoff; // The pairs' part has this value at the cut-off, in 1/nm.

    /// Returns the pairs' part.
    double shortRange(double r) const;
    /// Return what a pair adds to 1/r, which is all that an excluded pair has, and the force of that over r.
    double correction(double r2) const;
    double correctionForceOverR(double r2) const;
    /// The mesh has each charge meet its own smooth part. Returns what takes that back, for this sum of q^2.
    double selfEnergy(double squaredCharges) const;
    /// Returns the energy of a net charge in its neutralising background, times the volume.
    double netChargeEnergy(double charge) const;
};

/// The split of dispersion: the pairs take g(gamma r) / r^6, with g(y) = exp(-y^2) (1 + y^2 + y^4 / 2).
/// Essmann et al., J. Chem. Phys. 103, 8577 (1995).
struct DispersionSplit {
    double gamma; // 1/nm

    /// Returns 1 - g(gamma r), which is the mesh's share of 1/r^6.
    double meshShare(double r) const;
    /// Returns what takes back each atom's energy with itself, for this sum of c6.
    double selfEnergy(double summedC6) const;
};

struct EwaldPlan {
    /// This is the input's own plan, with erfc(beta rcoulomb) = ewald-rtol and g(gamma rvdw) = ewald-rtol-lj.
    explicit EwaldPlan(const Parameters& p);

    bool hasMesh() const { return coulomb || dispersion; }
    /// Returns what the kernels need to know of one of the meshes. The amounts are charges or roots of c6.
    PmeSettings meshFor(PmeKind kind, float scale, float largestAmount) const;

    std::optional<CoulombSplit> coulomb; // A reaction field or a plain cut-off has none.
    std::optional<DispersionSplit> dispersion;
    int order; // The window is a B-spline on this many points along each axis.
    IVec3 meshSize;
};

} // namespace mdmini
