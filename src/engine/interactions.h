// The pair, bonded and PME forces of a step.
#pragma once

#include "engine/domain_arrays.h"
#include "forces/pme/shared_mesh.h"

namespace mdmini {

/// Names the code whose best form differs between CPU and GPU. Each back end specialises it with:
/// - `ShortRange`, which makes the pair lists and adds the pair and bonded forces;
/// - `Pme`, which is one mesh or one slab of it;
/// - `Transport`, which moves arrays between ranks.
template <ComputeDevice Device> struct Loops;

/// A rank computes the whole short-range force on its home atoms, so a pair or bonded term across a boundary is
/// computed on both sides. That costs a little arithmetic, and saves sending forces back on every step.
template <ComputeDevice Device> class Interactions {
public:
    explicit Interactions(const DomainArrays<Device>& arrays)
        : arrays_(arrays), shortRange_(device_, arrays.pairs, arrays.bonded, global_.sums.view()) {
        const Decomposition* split = global_.split;
        for (const MeshPass pass : nonbonded().passes) {
            PmeSettings settings = nonbonded().meshes[pass.mesh];
            settings.size = meshes_.empty() ? Pme::chooseSize(device_, settings) : meshes_.front().part().settings.size;
            meshes_.emplace_back(device_,
                                 arrays.patches ? split->layout.pmePart(settings, split->ranks.index())
                                                : PmePart::whole(settings),
                                 nonbonded().ewald);
        }
        if (split != nullptr && !meshes_.empty())
            shared_.emplace(device_, *split, *global_.transport, meshes_.front(),
                            arrays.patches ? &*arrays.patches : nullptr);
    }

    /// Makes the outer lists and sorts the atoms for the meshes, once the atoms have got new slots.
    void search() {
        arrays_.pairs.clearPool();
        shortRange_.search([&] {
            if (arrays_.perturbed.itemCount() > 0)
                shortRange_.addBeside(SideChain::Perturbed, [&] { arrays_.perturbed.search(); });
            for (int k = 0; k < std::ssize(meshes_); ++k) meshes_[k].followSort(arrays_.pmeAtoms(k));
        });
        // With -reprod the domains must follow from the state alone, or a restart would have others.
        if (arrays_.partition && !global_.sums.exact)
            arrays_.partition->weighLists(arrays_.pairs.pairInput().lists.innerTaken, PairLists::chunk);
    }

    /// Adds the forces to the force array, and on an energy step their energies and virial to the global sums.
    /// `offset` is the step's place in its batch, and any `addTerms` runs beside them.
    void addForces(StepWork work, int offset, const std::function<void()>& addTerms = {}) {
        if (arrays_.partition) {
            shortRange_.fork();
            shortRange_.addHomePairs(work);
            if (!work.search) arrays_.partition->refreshHalo();
        }
        shortRange_.fork();
        if (arrays_.patches) arrays_.patches->guard(offset);
        for (int k = 0; k < std::ssize(meshes_); ++k) {
            if (!isNeeded(nonbonded().passes[k], work)) continue;
            // Exchanges must keep their order, and so must the additions of -reprod.
            if (k % 2 == 0 || shared_ || global_.sums.exact) runMeshPass(k, work);
            else shortRange_.addBeside(SideChain::Mesh, [&] { runMeshPass(k, work); });
        }
        if (arrays_.perturbed.itemCount() > 0)
            shortRange_.addBeside(SideChain::Perturbed, [&] { arrays_.addPerturbedForces(work); });
        if (addTerms) shortRange_.addBeside(SideChain::Terms, addTerms);
        shortRange_.addPairs(work);
        shortRange_.addBonded(work); // Its blocks fill a GPU while the last pairs drain.
        shortRange_.join();
    }

    std::vector<std::string> describe() const {
        std::vector<std::string> lines{device_.describe()};
        if (global_.split != nullptr) {
            lines.insert(lines.begin(), global_.split->layout.describe(isRepeated()));
            std::ranges::copy(global_.transport->describe(), std::back_inserter(lines));
        }
        for (PmeSettings settings : nonbonded().meshes) {
            settings.size = meshes_.front().part().settings.size;
            lines.push_back(describePme(settings));
        }
        const IVec3 asked = global_.model.input.parameters.fourierSize;
        if (const IVec3 size = meshes_.empty() ? asked : meshes_.front().part().settings.size;
            size != asked && !nonbonded().meshes.front().polynomialSplit)
            lines.push_back(fmt::format("That mesh is finer than the input's {} x {} x {} and was timed to be quicker; "
                                        "-notunepme keeps the input's, and -pmegrid {} {} {} repeats this choice.",
                                        asked.x, asked.y, asked.z, size.x, size.y, size.z));
        return lines;
    }

private:
    using Pme = typename Loops<Device>::Pme;

    const NonbondedModel& nonbonded() const { return global_.model.nonbonded; }
    /// Tells whether several ranks each solve the whole mesh.
    bool isRepeated() const { return shared_ && !arrays_.patches; }

    static bool isNeeded(MeshPass pass, StepWork work) {
        return pass.givesForces() ? work.slowForces || work.showsForces() : work.report;
    }

    void runMeshPass(int index, StepWork work) {
        const MeshPass pass = nonbonded().passes[index];
        Pme& mesh = meshes_[index];
        const PmeAtoms source = arrays_.pmeAtoms(index);
        const int state = pass.amounts == MeshPass::Amounts::StateB ? 1 : 0;
        const GlobalSums sums = global_.sums.view().from(
            pass.givesForces() ? 0 : global_.perturbedColumn() + sum::perturbed::meshes(state));
        const bool counts = work.energy && (!isRepeated() || global_.split->ranks.isRoot());

        device_.timed(Part::Spread, [&] { mesh.spread(source); });
        if (shared_) shared_->sumDensity(mesh);
        device_.timed(Part::Fft, [&] { mesh.transformForward(); });
        if (shared_) shared_->planesToLines(mesh);
        device_.timed(Part::Solve, [&] { mesh.solve(source, counts ? &sums : nullptr); });
        if (!pass.givesForces()) return;
        if (shared_) shared_->linesToPlanes(mesh);
        device_.timed(Part::Fft, [&] { mesh.transformBack(); });
        if (shared_) shared_->sharePotential(mesh);
        device_.timed(Part::Gather, [&] { mesh.gather(source); });
    }

    const DomainArrays<Device>& arrays_;
    const GlobalState<Device>& global_ = arrays_.global;
    Device& device_ = global_.device;
    typename Loops<Device>::ShortRange shortRange_;
    std::vector<Pme> meshes_; // one for each pass
    std::optional<SharedMesh<Device, Pme>> shared_;
};

} // namespace mdmini
