// The perturbed atoms, pairs and terms on a device. A run without free energy has none, and queues nothing.
#pragma once

#include "device/sum_arrays.h"
#include "forces/bonded/bonded_arrays.h"
#include "forces/pairs/pair_arrays.h"
#include "forces/perturbed/lambda_arrays.h"
#include "forces/perturbed/perturbed_forces.h"
#include "model/perturbed_law.h"

namespace mdmini {

template <ComputeDevice Device> class PerturbedArrays {
public:
    PerturbedArrays(Device& device, const Model& model, const PairArrays<Device>& pairs,
                    const LambdaArrays<Device>& lambda)
        : device_(device), model_(model), pairs_(pairs), lambda_(lambda), terms_{device, model.perturbed, 0, false},
          atoms_(device, "perturbed atoms", model.atoms.perturbed) {
        std::vector<int> indexOfAtom(model.atoms.perturbed.empty() ? 0 : model.atoms.size(), -1);
        for (int k = 0; k < atomCount(); ++k) indexOfAtom[model.atoms.perturbed[k].atom] = k;
        indexOfAtom_ = {device, "indices of perturbed atoms", indexOfAtom};
    }

    int atomCount() const { return static_cast<int>(atoms_.size()); }
    /// The result points into the device's memory.
    const PerturbedAtom* atoms() const { return atoms_.data(); }

    const BondedArrays<Device>& terms() const { return terms_; }

    void allocateList(ListCapacity plain) {
        capacity_ = list().capacityFor(plain);
        entries_ = {device_, "perturbed pair list", static_cast<std::size_t>(capacity_) * list().laneCount()};
        sizes_ = {device_, "perturbed list sizes", list().laneCount()};
    }

    void search() const { device_.forEach(list().laneCount(), FindPerturbedPairs{pairs_.searchInput(), list()}); }

    /// Returns the number of items that `forces` has.
    int itemCount() const { return list().itemCount() + terms_.terms.size(); }

    /// The sums of sum::perturbed start at `firstColumn`.
    AddPerturbedForces forces(StepWork work, const GlobalSums& sums, int firstColumn) const {
        const PairInput input = pairs_.pairInput();
        const Parameters& p = model_.input.parameters;
        Span foreign{};
        if (work.foreign != Foreign::None)
            foreign = work.foreign == Foreign::All ? p.freeEnergy->allStates() : p.freeEnergy->foreignStates();
        return {list(),
                terms_.view(input.particles),
                perturbedLaw(p, model_.nonbonded),
                listedPerturbedLaw(p),
                input.ljTable,
                input.ljPmeCoefficient,
                input.typeCount,
                lambda_.lambdas(),
                lambda_.states(),
                foreign,
                work,
                sums,
                firstColumn};
    }

private:
    PerturbedList list() const {
        // A GPU needs thousands of threads, and a lane's pairs take their turns at the full latency of memory.
        constexpr int mostItems = 32768; // More would keep the mesh's kernels from the GPU.
        const int teamSize = Device::queues && atomCount() < 1000 ? 16 : 1,
                  lanes = atomCount() * PerturbedList::teams * teamSize;
        const int itemsPerLane = Device::queues ? std::clamp(mostItems / std::max(lanes, 1), 1, 16) : 1;
        return {atoms_.data(), indexOfAtom_.data(), atomCount(),     teamSize,
                itemsPerLane,  capacity_,           entries_.data(), sizes_.data()};
    }

    Device& device_;
    const Model& model_;
    const PairArrays<Device>& pairs_;
    const LambdaArrays<Device>& lambda_;
    BondedArrays<Device> terms_;
    ArrayOn<Device, PerturbedAtom> atoms_;
    ArrayOn<Device, int> indexOfAtom_, sizes_;
    ArrayOn<Device, ListEntry> entries_;
    int capacity_ = 0;
};

} // namespace mdmini
