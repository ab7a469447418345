#include "kernels.h"
#include "launch.cuh"
#include "warp.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 64;
static_assert(BondedTable::batchSize == warpLanes);

/// Every bonded term and restraint.
/// Threads: one per term; a warp's terms share their formula.
template <bool Energy, bool Exact>
__global__ __launch_bounds__(threads, 12) void bondedForces(const __grid_constant__ BondedTerms terms,
                                                            const Ledger ledger) {
    const int index = threadIndex();
    if (index >= terms.count) return; // whole warps leave
    TermSums sums = terms.evaluate(index, [&](int slot, Vec3 force) { terms.particles.addForce<Exact>(slot, force); });
    if constexpr (Energy) {
        if (!terms.countsHere(index)) sums = {};
        post(ledger, sum::bonded(terms.functionOf(index)), sums.energy);
        post(ledger, sum::coulombListed, sums.coulombEnergy);
        post(ledger, sum::virial, sums.virial);
    }
}

} // namespace

void addBondedForces(Queue queue, const BondedTerms& terms, const Ledger* ledger) {
    withSumVariant(terms.particles, ledger, [&]<bool Energy, bool Exact>(const Ledger& sums) {
        launch<bondedForces<Energy, Exact>>(queue, threadEach(terms.count, threads), terms, sums);
    });
}

} // namespace mdmini::kernels
