// How long-range forces are divided between the pairs and the PME mesh.
//
// Every Ewald term comes from this one plan: the pair and exclusion terms, the self and net-charge energies, the mesh's
// influence function and the list buffer. So they cannot disagree. The Coulomb terms leave out 1 / (4 pi eps0 eps_r).
#pragma once

#include <optional>

#include "input/parameters.h"
#include "model/prolate.h"
#include "physics/pme.h"

namespace mdmini {

/// A split of the Coulomb potential into a part for the pairs, which ends at the cut-off, and a smooth part for the
/// mesh.
///
/// Ewald's Gaussian split gives the mesh erf(beta r) / r. The polynomial split gives it the integral of a Prolate chi
/// from 0 to r / cutoff, divided by r. That reaches 1/r exactly at the cut-off, and has a narrower spectrum.
struct CoulombSplit {
    double cutoff;       // nm
    double beta = 0;     // 1/nm
    double atCutoff = 0; // The pairs' part has this value at the cut-off, in 1/nm.
    std::optional<Prolate> polynomial{};

    /// Return the polynomial split's `correction` and `correctionForceOverR` in ascending powers of r^2.
    std::vector<double> correctionPowers() const;
    std::vector<double> correctionForcePowers() const;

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

/// Returns the first size from `least` on that has small factors only, and that the mesh kernels can move in fours.
int nextSmoothSize(int least);

struct EwaldPlan {
    /// This is the input's own plan, with erfc(beta rcoulomb) = ewald-rtol and g(gamma rvdw) = ewald-rtol-lj.
    explicit EwaldPlan(const Parameters& p);

    bool hasMesh() const { return coulomb || dispersion; }
    /// Returns what the kernels need to know of one of the meshes. The amounts are charges or roots of c6.
    PmeSettings meshFor(PmeKind kind, float scale, float largestAmount) const;
    /// Returns the tables that the kernels need for that mesh; see SpectrumTable.
    std::vector<float> tablesFor(const PmeSettings& settings) const;

    std::optional<CoulombSplit> coulomb; // A reaction field or a plain cut-off has none.
    std::optional<DispersionSplit> dispersion;
    int order;                     // The window covers this many points along each axis.
    std::optional<Prolate> window; // Without one, it is a B-spline.
    IVec3 meshSize;
};

} // namespace mdmini
