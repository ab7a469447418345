// This file estimates how far beyond the cut-off a pair list must reach (the Verlet buffer). The estimate follows that
// of GROMACS: Páll and Hess, Comput. Phys. Commun. 184, 2641 (2013). list_buffer.cpp derives its formulas.
#pragma once

#include "model/model.h"

namespace mdmini {

/// A BufferEstimate predicts the errors from pairs that come within the cut-off while a list without them is in use.
/// The model must outlive it.
///
/// Atoms are pooled by how they move and by the sign of their charge. So an estimate takes the same time however many
/// masses, charges and types there are.
class BufferEstimate {
public:
    /// `atomsPerList` atoms share a list of single atoms, so that it holds some pairs beyond its radius.
    BufferEstimate(const Model& model, int atomsPerList);

    struct Fluid {
        double temperature; // K
        double density;     // atoms per nm^3
    };

    /// Returns the shortest radius, in steps of 0.001 nm, for a list that is used for `lifetime` steps.
    /// The tolerances are for energy drift, in kJ/mol/ps per atom, and for pressure, in bar (ignored unless positive).
    /// If the Coulomb cut-off is the shorter, it has a radius of its own, and this is for Lennard-Jones alone.
    double radiusFor(Fluid fluid, int lifetime, double driftTolerance, double pressureTolerance) const;
    /// Returns that radius of its own, for pairs without Lennard-Jones.
    double coulombRadiusFor(Fluid fluid, int lifetime, double driftTolerance) const;

    /// Inertia decides how far an atom flies: it has the atom's mass, and the heaviest atom that it is constrained to.
    struct Inertia {
        float mass, partnerMass, partnerDistance; // u, u, nm
        auto operator<=>(const Inertia&) const = default;
    };

private:
    static constexpr int signs = 3; // negative, neutral and positive
    /// Slopes holds -U', U'' and -U''' of a pair potential U just inside a cut-off.
    using Slopes = std::array<double, 3>;
    /// PairSums holds sums over all pairs of an atom from one pool and an atom from another.
    struct PairSums {
        double c6, c12, qq;
    };

    enum class Missed { Energy, LjEnergy, CoulombEnergy, LjForce };

    void sumOverPairs(const AtomTable& atoms, const std::vector<int>& poolOfAtom);
    double meanError(Fluid fluid, double radius, double age, Missed what) const;

    const RunInput& input_;
    int atomsPerList_;
    double coulombCutoff_;
    Slopes coulomb_{}, power6_{}, power12_{};
    std::vector<Inertia> inertias_;           // Each has `signs` pools.
    std::vector<std::vector<PairSums>> sums_; // by the two pools
};

} // namespace mdmini
