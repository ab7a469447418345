// Small run inputs made in memory.
#pragma once

#include "input/run_input.h"
#include "support/expect.h"

namespace mdmini {

/// Atom type 0 has no Lennard-Jones; types 1 and 2 are like argon and a smaller atom. There are no molecules yet.
/// Leap-frog with no coupling, a reaction field that vanishes at a 0.9 nm cut-off, and energies at every step.
RunInput emptySystem(const DMat3& box);

/// Adds copies of a molecule in which each atom excludes those up to `excludedNeighbours` places away.
void addMolecules(RunInput& input, const std::vector<Atom>& atoms, const std::vector<Vec3>& positions,
                  int excludedNeighbours = 0);

/// Adds a bonded entry to the last molecule type.
void addInteraction(RunInput& input, Function function, const std::vector<int>& atoms,
                    const std::vector<double>& values);

void usePme(Parameters& p, IVec3 size, int order, double tolerance);
void drawVelocities(RunInput& input, double kelvin, Dice& dice);

constexpr int chainLength = 5, excludedAlongChain = 2;

/// Neutral chains of five atoms on a jittered lattice, some of it outside the box. `filled` of the height has atoms.
RunInput chainFluid(const DMat3& box, int perEdge, double filled, Dice& dice);

/// Ions of charge 1 and -1 on a cubic lattice, without Lennard-Jones.
RunInput rockSalt(double spacing, int perEdge);

/// Atoms that do not interact.
RunInput idealGas(int count, double edge, double kelvin);

} // namespace mdmini
