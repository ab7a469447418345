// Turns the .mdp settings and the Ewald plan into the constants of the pair and PME formulas.
#pragma once

#include "model/atom_table.h"
#include "model/ewald_plan.h"
#include "model/uniform_terms.h"
#include "physics/pair.h"

namespace mdmini {

/// Returns 1 / (4 pi eps0 eps_r).
double coulombScale(const Parameters& p);
/// Returns the k of the reaction-field potential 1/r + k r^2 - c, which is 0 for a plain cut-off.
double reactionFieldK(const Parameters& p);
/// Returns r^-power as vdw-modifier changes it, within the cut-off.
double modifiedPower(const Parameters& p, int power, double r);

PairSettings makePairSettings(const Parameters& p, const EwaldPlan& ewald);

/// Returns a line for the log.
std::string describePme(const PmeSettings& law);

/// A MeshPass is one round of spreading, solving and gathering. A plain run has one for each mesh.
///
/// Free energy mixes the mesh energies of the two states. Since those are quadratic in the charges,
///     (1 - lambda) E(qA) + lambda E(qB) = E((1 - lambda) qA + lambda qB) + E(sqrt(lambda (1 - lambda)) (qB - qA)).
/// The second pass has only the perturbed atoms, and none at either end. The end states' own passes give the
/// derivative, so they run only for a report, and gather nothing. Dispersion's coefficients are treated alike.
struct MeshPass {
    enum class Amounts { Mixed, Difference, StateA, StateB };

    int mesh;
    Amounts amounts;

    bool givesForces() const { return amounts < Amounts::StateA; }
};

struct NonbondedModel {
    NonbondedModel(const RunInput& input, const AtomTable& atoms, EwaldPlan plan);

    EwaldPlan ewald;
    PairSettings law;
    int typeCount; // the topology's, and a last one without Lennard-Jones, for padding and perturbed atoms
    std::vector<LjPair> ljTable;
    std::vector<std::uint8_t> typeHasLj;
    std::vector<float> ljPmeCoefficient; // per type: sqrt(c6) with a dispersion mesh, otherwise 0
    std::vector<PmeSettings> meshes;
    std::vector<MeshPass> passes;

    double coulombShortfall = 0; // nm; The split ends so much before the input's Coulomb cut-off.
    Ends<UniformTerms> uniform{};

    /// Returns what an atom puts onto a mesh in the two states.
    Ends<float> amountsOf(const PerturbedAtom& atom, PmeKind kind) const {
        return kind == PmeKind::Coulomb ? atom.charge
                                        : Ends<float>{ljPmeCoefficient[atom.type[0]], ljPmeCoefficient[atom.type[1]]};
    }

    /// These two return the self energy of atoms whose coulombScale q^2, or whose own c6, add up to the argument.
    double coulombSelfEnergy(double charge2) const;
    double ljSelfEnergy(double c6) const { return ewald.dispersion ? ewald.dispersion->selfEnergy(c6) : 0; }

private:
    UniformTerms uniformTerms(const RunInput& input, const AtomTable& atoms, int state) const;
    void planPasses(const Parameters& p, const AtomTable& atoms);
};

} // namespace mdmini
