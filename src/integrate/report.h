// What an energy step sends to the host.
#pragma once

#include <cstdint>

#include "atoms/status.h"
#include "device/global_sums.h"

namespace mdmini {

struct Report {
    std::array<double, sum::fixedCount> sums;
    DMat3 box, boxVelocity;
    DMat3 virial, kinetic, pressure;
    double dispersionEnergy, dispersionPressure;
    double couplingEnergy; // what thermostats and barostat add to the conserved energy
    float largestForce;    // in a minimisation
    int largestForceAtom;
    unsigned long long worstConstraint; // a relative error by `rankAtom`; 0 unless it is worth a warning
    Mishaps mishaps;
};

struct BathReport {
    double temperature, scale, friction, frictionIntegral;
};

} // namespace mdmini
