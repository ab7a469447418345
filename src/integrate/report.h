// What an energy step sends to the host.
#pragma once

#include <cstdint>
#include <vector>

#include "atoms/status.h"
#include "device/global_sums.h"
#include "forces/term_registry.h"

namespace mdmini {

/// The part of a report that has a fixed size. The device fills it.
struct Measurements {
    std::array<double, sum::fixedCount> sums;
    Lambdas lambdas;
    DMat3 box, boxVelocity;
    DMat3 virial, kinetic, pressure;
    double dispersionEnergy, dispersionPressure;
    double couplingEnergy;  // Thermostats and barostat add this to the conserved energy.
    double cosineAmplitude; // nm/ps
    float largestForce;     // in a minimisation
    int largestForceAtom;
    unsigned long long worstConstraint; // A relative error, by `rankAtom`. It is 0 unless it is worth a warning.
    Mishaps mishaps;
};

struct BathReport {
    double temperature, scale;
    Chain friction, frictionIntegral;
};

struct Report : Measurements {
    std::vector<BathReport> baths;
    TermValues terms{};
};

} // namespace mdmini
