// How far beyond the cut-off a pair list must reach. Pall and Hess, Comput. Phys. Commun. 184, 2641 (2013).
#pragma once

#include "system/atom_table.h"
#include "system/site_table.h"

namespace mdmini {

/// Atoms per nm^3 around the typical atom, so that a vacuum gap does not dilute it.
double effectiveDensity(const RunInput& input);

/// The highest temperature that the run is held at, or for atoms without a thermostat, starts from.
double bufferTemperature(const RunInput& input, const AtomTable& atoms);

/// Estimates the errors from pairs that drift within the cut-off while a list without them is in use.
class BufferEstimate {
public:
    /// `atomsPerList` atoms share a list of single atoms, so that it holds some pairs beyond its radius.
    BufferEstimate(const RunInput& input, const AtomTable& atoms, const SiteTable& sites, int atomsPerList);

    /// The shortest radius, in steps of 0.001 nm, for a list that is used for `lifetime` steps.
    /// Tolerances are in kJ/mol/ps per atom and in bar; the second is ignored unless positive.
    double radiusFor(int lifetime, double driftTolerance, double pressureTolerance) const;

private:
    struct AtomClass {
        float mass, partnerMass, partnerDistance; // the heaviest atom that it is constrained to
        float charge;
        int type;
        auto operator<=>(const AtomClass&) const = default;
    };
    /// -U', U'' and -U''' just inside a cut-off.
    using Slopes = std::array<double, 3>;

    double meanError(double radius, double age, bool ofLjForce) const;

    const RunInput& input_;
    int atomsPerList_;
    double density_, temperature_;
    Slopes coulomb_{}, power6_{}, power12_{};
    std::vector<std::pair<AtomClass, double>> classes_; // with the number of atoms
};

} // namespace mdmini
