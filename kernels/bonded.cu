// This file has the GPU kernel for bonded terms and restraints. The formulas are in physics/bonded.h.
#include "kernels/bonded.h"

#include "kernels/launch.cuh"
#include "kernels/warp.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 64;
static_assert(BondedTable::batchSize == warpLanes);

/// Adds the forces of every bonded term and restraint.
/// Threads: one per term; a warp's terms share their formula.
template <bool Energy, bool Exact>
__global__ __launch_bounds__(threads, 12) void bondedForces(const __grid_constant__ BondedTerms terms,
                                                            const GlobalSums globalSums) {
    admitNext();
    if (threadIndex() >= terms.termCount()) return; // whole warps leave
    const int index = terms.termAt(threadIndex());
    BondedResult sums =
        terms.evaluate(index, [&](int slot, Vec3 force) { terms.particles.addForce<Exact>(slot, force); });
    if constexpr (Energy) {
        if (!terms.countsHere(index)) sums = {};
        post(globalSums, sum::bonded(terms.functionOf(index)), sums.energy);
        post(globalSums, sum::coulombOf(terms.functionOf(index)), sums.coulombEnergy);
        post(globalSums, sum::virial, sums.virial);
    }
}

} // namespace

void addBondedForces(Queue queue, const BondedTerms& terms, const GlobalSums* globalSums) {
    withSumVariant(terms.particles, globalSums, [&]<bool Energy, bool Exact>(const GlobalSums& sums) {
        launch<bondedForces<Energy, Exact>>(queue, threadEach(terms.termRoom(), threads), terms, sums);
    });
}

} // namespace mdmini::kernels
