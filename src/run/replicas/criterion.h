// This file decides which replicas swap their configurations.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace mdmini {

/// A Replica is one member at an attempt: the state that it samples, and its configuration's energy and volume.
struct Replica {
    double temperature, pressure; // K and bar; the pressure is 0 without a barostat
    double potential, volume;     // kJ/mol and nm^3
    int state = 0;                // of lambda
    /// In each state, the energy is `potential` plus this. It is empty without free energy.
    std::span<const double> foreign{};

    /// Returns this configuration's energy in the state of another replica.
    double energyAt(const Replica& other) const { return potential + (foreign.empty() ? 0 : foreign[other.state]); }
};

/// A swap is accepted with the probability min(1, exp(-Delta)); Sugita and Okamoto, Chem. Phys. Lett. 314, 141 (1999),
/// and with pressure Okabe et al., Chem. Phys. Lett. 335, 435 (2001). With beta = 1 / (kB T),
///
///     Delta = beta_a (U_a(x_b) - U_a(x_a)) + beta_b (U_b(x_a) - U_b(x_b)) + (beta_a p_a - beta_b p_b) (V_b - V_a),
///
/// where U_a is the energy in the lambda state of a.
struct SwapCost {
    SwapCost(const Replica& a, const Replica& b);

    double delta() const { return energy + volume; }
    double probability() const;

    double energy, volume; // the two parts of Delta
};

/// An Attempt is the outcome of one round of trial swaps.
struct Attempt {
    std::vector<int> sources; // Member i gets the configuration that member sources[i] had.
    /// Entry i is for the members i - 1 and i, if those were tried as neighbours.
    std::vector<std::optional<SwapCost>> costs;
};

/// Tries the pairs (i - 1, i) whose i has this parity. The random numbers follow from the seed and the step.
Attempt tryNeighbours(std::span<const Replica> replicas, int parity, std::int64_t seed, std::int64_t step);
/// Tries so many pairs in turn, each drawn at random; Chodera and Shirts, J. Chem. Phys. 135, 194110 (2011).
Attempt tryAnyPairs(std::vector<Replica> replicas, int trials, std::int64_t seed, std::int64_t step);

} // namespace mdmini
