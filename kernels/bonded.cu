#include "kernels.h"
#include "warp.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 64;
static_assert(BondedTable::batchSize == warpLanes);

/// Every bonded term and restraint.
/// Threads: one per term; a warp's terms share their formula.
template <bool Energy>
__global__ __launch_bounds__(threads, 12) void bondedForces(const __grid_constant__ BondedTerms terms,
                                                            const Ledger ledger) {
    const int index = threadIndex();
    if (index >= terms.count) return; // whole warps leave
    TermSums sums = terms.evaluate(index, [&](int slot, Vec3 force) { addAtomically(terms.particles.f[slot], force); });
    if constexpr (Energy) {
        if (!terms.countsHere(index)) sums = {};
        post(ledger, sum::bonded(terms.functionOf(index)), sums.energy);
        post(ledger, sum::coulombListed, sums.coulombEnergy);
        post(ledger, sum::virial, sums.virial);
    }
}

} // namespace

void addBondedForces(cudaStream_t stream, const BondedTerms& terms, const Ledger* ledger) {
    const int blocks = divideUp(terms.count, threads);
    if (ledger != nullptr) bondedForces<true><<<blocks, threads, 0, stream>>>(terms, *ledger);
    else bondedForces<false><<<blocks, threads, 0, stream>>>(terms, {});
}

} // namespace mdmini::kernels
