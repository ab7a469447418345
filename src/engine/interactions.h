// The pair, bonded and PME forces of a step.
#pragma once

#include "engine/domain_arrays.h"

namespace mdmini {

/// Names the code whose best form differs between CPU and GPU. Each back end specialises it with:
/// - `ShortRange`, which makes the pair lists and adds the pair and bonded forces;
/// - `Pme`, which is one mesh or one slab of it;
/// - `Transport`, which moves arrays between ranks;
/// - `haloSlack(domainWidth)`, which gives the slack of `Margins` in nm.
template <ComputeDevice Device> struct Loops;

/// This is all that a Stepper needs of other atoms, which may be on other ranks.
class Interactions {
public:
    virtual ~Interactions() = default;

    /// Makes the outer lists and sorts the atoms for the meshes, once the atoms have got new slots.
    virtual void search() = 0;
    /// Adds the forces to the force array, and on an energy step their energies and virial to the global sums.
    virtual void addForces(StepWork work) = 0;
    /// Makes the totals in these columns those of the whole system.
    virtual void completeSums(Span columns) = 0;
};

/// Totals these columns of the global sums, over the rows of this rank and then over all ranks.
template <ComputeDevice Device>
void totalSums(const SumArrays<Device>& sums, Interactions& interactions, Span columns) {
    sums.device.forEach(columns.size(), TotalSums{sums.view(), columns.begin});
    interactions.completeSums(columns);
}

inline bool isNeeded(MeshPass pass, StepWork work) {
    return pass.givesForces() ? work.slowForces || work.showsForces() : work.report;
}

/// Runs the stages of a mesh pass, if the step needs it. `forward` and `back` finish and start the transforms of a mesh
/// that is spread over ranks.
template <class Device, class Forward, class Back>
void runMeshPass(const GlobalState<Device>& global, MeshPass pass, StepWork work, typename Loops<Device>::Pme& mesh,
                 const PmeAtoms& source, Forward forward, Back back) {
    if (!isNeeded(pass, work)) return;
    Device& device = global.device;
    const int state = pass.amounts == MeshPass::Amounts::StateB ? 1 : 0;
    const GlobalSums sums =
        global.sums.view().from(pass.givesForces() ? 0 : global.perturbedColumn() + sum::perturbed::meshes(state));
    device.timed(Part::Spread, [&] { mesh.spread(source); });
    device.timed(Part::Fft, [&] { mesh.transformForward(source); });
    forward();
    device.timed(Part::Solve, [&] { mesh.solve(source, work.energy ? &sums : nullptr); });
    back();
    device.timed(Part::Fft, [&] { mesh.transformBack(source); });
    if (pass.givesForces()) device.timed(Part::Gather, [&] { mesh.gather(source); });
}

/// These are the interactions of a rank that has every atom.
template <ComputeDevice Device> class WholeInteractions final : public Interactions {
public:
    WholeInteractions(Device& device, const DomainArrays<Device>& arrays)
        : device_(device), arrays_(arrays),
          shortRange_(device, arrays.pairs, arrays.bonded, arrays.global.sums.view()) {
        for (const MeshPass pass : nonbonded().passes) {
            PmeSettings settings = nonbonded().meshes[pass.mesh];
            settings.size = meshes_.empty() ? Loops<Device>::Pme::chooseSize(device, settings)
                                            : meshes_.front().part().settings.size;
            meshes_.emplace_back(device, PmePart::whole(settings), nonbonded().ewald);
        }
    }

    void search() override {
        shortRange_.search(Zone::Home, [&] {
            for (int k = 0; k < std::ssize(meshes_); ++k) meshes_[k].followSort(arrays_.pmeAtoms(k));
            arrays_.perturbed.search();
        });
    }

    void addForces(StepWork work) override {
        shortRange_.fork();
        for (int k = 0; k < std::ssize(meshes_); ++k)
            runMeshPass(
                arrays_.global, nonbonded().passes[k], work, meshes_[k], arrays_.pmeAtoms(k), [] {}, [] {});
        arrays_.addPerturbedForces(work);
        shortRange_.addBonded(work);
        shortRange_.addPairs(Zone::Home, work);
        shortRange_.join();
    }

    void completeSums(Span /*columns*/) override {}

    std::vector<std::string> describe() const {
        std::vector<std::string> lines{device_.describe()};
        for (PmeSettings settings : nonbonded().meshes) {
            settings.size = meshes_.front().part().settings.size;
            lines.push_back(describePme(settings));
        }
        const IVec3 asked = arrays_.global.model.input.parameters.fourierSize;
        if (const IVec3 size = meshes_.empty() ? asked : meshes_.front().part().settings.size;
            size != asked && !nonbonded().meshes.front().polynomialSplit)
            lines.push_back(fmt::format("That mesh is finer than the input's {} x {} x {} and was timed to be quicker; "
                                        "-notunepme keeps the input's, and -pmegrid {} {} {} repeats this choice.",
                                        asked.x, asked.y, asked.z, size.x, size.y, size.z));
        return lines;
    }

private:
    const NonbondedModel& nonbonded() const { return arrays_.global.model.nonbonded; }

    Device& device_;
    const DomainArrays<Device>& arrays_;
    typename Loops<Device>::ShortRange shortRange_;
    std::vector<typename Loops<Device>::Pme> meshes_; // one for each pass
};

} // namespace mdmini
