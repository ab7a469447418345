// A domain's bonded terms on a device.
#pragma once

#include "atoms/selection.h"
#include "forces/bonded/bonded_terms.h"

namespace mdmini {

/// Holds the arrays of a TermList. Folding saves memory but costs each term a further load, so it is optional.
template <ComputeDevice Device> class TermListArrays {
public:
    TermListArrays(Device& device, const BondedTable& table, bool folds)
        : TermListArrays(device, table, folds ? FoldedTerms(table.terms) : FoldedTerms()) {}

    int size() const { return size_; }
    TermList view() const { return {stored_.data(), batches_.data()}; }

private:
    TermListArrays(Device& device, const BondedTable& table, const FoldedTerms& folded)
        : size_(static_cast<int>(table.terms.size())),
          stored_(device, "bonded terms", folded.batches.empty() ? table.terms : folded.stored),
          batches_(device, "bonded batches", folded.batches) {}

    int size_;
    ArrayOn<Device, BondedTerm> stored_;
    ArrayOn<Device, FoldedBatch> batches_;
};

template <ComputeDevice Device> struct BondedArrays {
    BondedTerms view(const Particles& particles) const {
        return {.particles = particles,
                .terms = terms.view(),
                .batchFunction = batchFunction.data(),
                .pool = pool.data(),
                .batches = batches.items(),
                .tableReach2 = static_cast<float>(square(tableReach))};
    }

    Device& device;
    const BondedTable& table;
    double tableReach; // nm
    bool selects;      // A rank takes only the batches in which it has an atom.
    TermListArrays<Device> terms{device, table, selects};
    ArrayOn<Device, Function> batchFunction{device, "bonded types", table.batchFunction};
    ArrayOn<Device, float> pool{device, "bonded parameters", table.pool};
    /// The partition notes a home atom of each such batch.
    Selection<Device> batches{device, selects, table.batchFunction.size(),
                              [this] { return std::vector(table.batchFunction.size(), -1); }};
};

} // namespace mdmini
