// This file declares the CPU's loop over bonded terms. cpu_bonded.cpp is compiled once for each SimdLevel.
#pragma once

#include "device/cpu/simd.h"
#include "device/global_sums.h"
#include "forces/bonded/bonded_terms.h"

namespace mdmini {

/// These are in the order of the global sums.
using BondedSums = std::array<double, sum::fixedCount>;

/// A BondedTask is where one thread's results go.
struct BondedTask {
    static constexpr int blockSlots = 32;

    Float4* forces;        // that no other thread adds to
    std::uint8_t* touches; // It is set for each block of slots that has been added to.
    BondedSums* sums;      // null on a step without energies

    MD_HD Float4& forceOf(int slot) const {
        std::uint8_t& isTouched = touches[static_cast<unsigned>(slot) / blockSlots];
        if (isTouched == 0) isTouched = 1; // Other threads keep their copy of the line.
        return forces[slot];
    }
};

template <SimdLevel> void addBondedBatch(const BondedTerms& terms, int batch, const BondedTask& task);
template <> void addBondedBatch<SimdLevel::Baseline>(const BondedTerms& terms, int batch, const BondedTask& task);
template <> void addBondedBatch<SimdLevel::Avx2>(const BondedTerms& terms, int batch, const BondedTask& task);
template <> void addBondedBatch<SimdLevel::Avx512>(const BondedTerms& terms, int batch, const BondedTask& task);

} // namespace mdmini
