// A domain's bonded terms on a device.
#pragma once

#include "atoms/selection.h"
#include "forces/bonded/bonded_terms.h"

namespace mdmini {

template <ComputeDevice Device> struct BondedArrays {
    BondedTerms view(const Particles& particles) const {
        return {.particles = particles,
                .terms = terms.data(),
                .batchFunction = batchFunction.data(),
                .pool = pool.data(),
                .batches = batches.items(),
                .tableReach2 = static_cast<float>(square(tableReach))};
    }

    Device& device;
    const BondedTable& table;
    double tableReach; // nm
    bool selects;      // A rank takes only the batches in which it has an atom.
    ArrayOn<Device, BondedTerm> terms{device, "bonded terms", table.terms};
    ArrayOn<Device, Function> batchFunction{device, "bonded types", table.batchFunction};
    ArrayOn<Device, float> pool{device, "bonded parameters", table.pool};
    /// The partition notes a home atom of each such batch.
    Selection<Device> batches{device, selects, table.batchFunction.size(),
                              [this] { return std::vector(table.batchFunction.size(), -1); }};
};

} // namespace mdmini
