// What the energies of energy groups need beside the pair lists.
#pragma once

#include "model/perturbed_law.h"

namespace mdmini {

/// The terms of energy groups keep the input's own Ewald split, so that they compare with GROMACS's.
struct EnergyGroupModel {
    struct SelfEnergy {
        Ends<double> coulomb{}, lj{};
    };

    /// `nonbonded` must still have the input's split.
    EnergyGroupModel(const RunInput& input, const AtomTable& atoms, const NonbondedModel& nonbonded) {
        const Parameters& p = input.parameters;
        if (p.energyGroupCount < 2) return;
        law = p.freeEnergy ? perturbedLaw(p, nonbonded) : PerturbedLaw{nonbonded.law, {}, 0};
        selfEnergies.resize(p.energyGroupCount);
        for (int a = 0; a < atoms.size(); ++a) {
            const PerturbedAtom atom = atoms.endsOf(a);
            SelfEnergy& own = selfEnergies[atoms.traits[a].energyGroup];
            for (const int state : {0, 1}) {
                own.coulomb[state] += nonbonded.coulombSelfEnergy(coulombScale(p) * square<double>(atom.charge[state]));
                own.lj[state] += nonbonded.ljSelfEnergy(input.topology.c6(atom.type[state], atom.type[state]));
            }
        }
    }

    PerturbedLaw law{};
    std::vector<SelfEnergy> selfEnergies; // They count for a group's pair with itself. A run of one group has none.
};

} // namespace mdmini
