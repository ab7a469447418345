#include "cpu/cpu_short_range.h"

#include <utility>

#include "cpu/cpu_pairs.h"

namespace mdmini {

void CpuShortRange::search(Zone zone) const {
    const SearchInput input = storage_.searchInput(zone);
#pragma omp parallel for schedule(dynamic, 32)
    for (int cluster = 0; cluster < input.lists.clusterCount; ++cluster) searchCluster(input, cluster);
}

void CpuShortRange::fork() {
    threadForces_.resize(device_.threads() - 1);
    for (std::vector<Float4>& forces : threadForces_) forces.resize(storage_.slotCount);
}

void CpuShortRange::join() {
    if (threadForces_.empty()) return;
    Float4* total = storage_.f.data();
    CpuDevice::forEach(storage_.slotCount, [&](int slot) {
        for (std::vector<Float4>& forces : threadForces_)
            total[slot] = pack(total[slot].xyz() + std::exchange(forces[slot], {}).xyz(), 0);
    });
}

Float4* CpuShortRange::ownForces() {
    const int thread = omp_get_thread_num();
    return thread == 0 ? storage_.f.data() : threadForces_[thread - 1].data();
}

void CpuShortRange::addBonded(StepWork work) {
    const BondedTerms terms = storage_.bondedTerms();
    const Ledger ledger = storage_.common.ledger();
    device_.timed(Part::Bonded, [&] {
#pragma omp parallel
        {
            Float4* forces = ownForces();
            const auto addForce = [forces](int slot, Vec3 force) {
                forces[slot] = pack(forces[slot].xyz() + force, 0);
            };
            std::array<double, sum::fixedCount> sums{};
#pragma omp for schedule(static, BondedTable::batchSize)
            for (int index = 0; index < terms.count; ++index) {
                const TermSums term = terms.evaluate(index, addForce);
                if (!work.energy || !terms.countsHere(index)) continue;
                sums[sum::bonded(terms.functionOf(index))] += term.energy;
                sums[sum::coulombListed] += term.coulombEnergy;
                for (std::size_t k = 0; k < term.virial.size(); ++k) sums[sum::virial + k] += term.virial[k];
            }
            if (work.energy) post(ledger, 0, sums);
        }
    });
}

void CpuShortRange::addPairs(Zone zone, StepWork work) {
    const PairInput input = storage_.pairInput(zone);
    const Ledger ledger = storage_.common.ledger();
    if (work.prune) {
        device_.timed(Part::Prune, [&] {
#pragma omp parallel for schedule(dynamic, 32)
            for (int cluster = 0; cluster < input.lists.clusterCount; ++cluster)
                pruneCluster(input.particles, input.lists, cluster);
        });
    }
    device_.timed(zone == Zone::Home ? Part::Pair : Part::HaloPair, [&] {
#pragma omp parallel
        addPairForces(input, ownForces(), work.energy ? &ledger : nullptr);
    });
}

} // namespace mdmini
