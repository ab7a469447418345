// A domain's bonded terms on a device.
#pragma once

#include "device/device.h"
#include "forces/bonded/bonded_terms.h"

namespace mdmini {

template <ComputeDevice Device> struct BondedArrays {
    BondedTerms view(const Particles& particles) const {
        return {.particles = particles,
                .terms = terms.data(),
                .batchFunction = batchFunction.data(),
                .pool = pool.data(),
                .count = static_cast<int>(terms.size()),
                .tableReach2 = static_cast<float>(square(tableReach))};
    }

    Device& device;
    const BondedTable& table;
    double tableReach; // nm
    ArrayOn<Device, BondedTerm> terms{device, "bonded terms", table.terms};
    ArrayOn<Device, Function> batchFunction{device, "bonded types", table.batchFunction};
    ArrayOn<Device, float> pool{device, "bonded parameters", table.pool};
};

} // namespace mdmini
