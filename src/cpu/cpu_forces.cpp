#include "cpu/cpu_forces.h"

#include <utility>

#include "cpu/cpu_pairs.h"

namespace mdmini {

CpuForces::CpuForces(CpuDevice& device, const Storage<CpuDevice>& storage)
    : device_(device), storage_(storage), threadForces_(device.threads() - 1, std::vector<Float4>(storage.slotCount)) {
    for (const MeshLaw& law : storage.model.nonbonded.meshes)
        meshes_.emplace_back(law, storage.slotCount, device.threads());
}

void CpuForces::search() const {
    const SearchInput input = storage_.searchInput();
#pragma omp parallel for schedule(dynamic, 32)
    for (int cluster = 0; cluster < input.lists.clusterCount; ++cluster) searchCluster(input, cluster);
}

void CpuForces::prune() const {
    const Particles particles = storage_.particles();
    const PairLists lists = storage_.lists();
#pragma omp parallel for schedule(dynamic, 32)
    for (int cluster = 0; cluster < lists.clusterCount; ++cluster) pruneCluster(particles, lists, cluster);
}

void CpuForces::compute(StepWork work) {
    const std::optional<Ledger> ledger = work.energy ? std::optional(storage_.ledger()) : std::nullopt;
    if (work.prune) device_.timed(Part::Prune, [&] { prune(); });
    device_.timed(Part::Bonded, [&] { addBondedForces(work.energy); });
    device_.timed(Part::Pair, [&] {
        const PairInput input = storage_.pairInput();
#pragma omp parallel
        addPairForces(input, ownForces(), ledger);
        collectThreadForces();
    });
    for (CpuMesh& mesh : meshes_) {
        const MeshSource source = storage_.meshSource(mesh.law());
        device_.timed(Part::Spread, [&] { mesh.spread(source); });
        device_.timed(Part::Fft, [&] { mesh.transformForward(); });
        device_.timed(Part::Solve, [&] { mesh.solve(source, ledger); });
        device_.timed(Part::Fft, [&] { mesh.transformBack(); });
        device_.timed(Part::Gather, [&] { mesh.gather(source); });
    }
}

Float4* CpuForces::ownForces() {
    const int thread = omp_get_thread_num();
    return thread == 0 ? storage_.f.data() : threadForces_[thread - 1].data();
}

void CpuForces::addBondedForces(bool energy) {
    const BondedTerms terms = storage_.bondedTerms();
    const Ledger ledger = storage_.ledger();
#pragma omp parallel
    {
        Float4* forces = ownForces();
        const auto addForce = [forces](int slot, Vec3 force) { forces[slot] = pack(forces[slot].xyz() + force, 0); };
        std::array<double, sum::fixedCount> sums{};
#pragma omp for schedule(static, BondedTable::batchSize)
        for (int index = 0; index < terms.count; ++index) {
            const TermSums term = terms.evaluate(index, addForce);
            sums[sum::bonded(terms.functionOf(index))] += term.energy;
            sums[sum::coulombListed] += term.coulombEnergy;
            for (std::size_t k = 0; k < term.virial.size(); ++k) sums[sum::virial + k] += term.virial[k];
        }
        if (energy) post(ledger, 0, sums);
    }
}

void CpuForces::collectThreadForces() {
    Float4* total = storage_.f.data();
    CpuDevice::forEach(storage_.slotCount, [&](int slot) {
        for (std::vector<Float4>& forces : threadForces_)
            total[slot] = pack(total[slot].xyz() + std::exchange(forces[slot], {}).xyz(), 0);
    });
}

std::vector<std::string> CpuForces::describe() const {
    std::vector<std::string> lines{fmt::format("Every part of the step runs on the CPU, on {} OpenMP thread{}.",
                                               device_.threads(), device_.threads() > 1 ? "s" : "")};
    for (const CpuMesh& mesh : meshes_) lines.push_back(describeMesh(mesh.law()));
    return lines;
}

} // namespace mdmini
