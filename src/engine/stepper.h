// The order of work in a step, for any device. Each call only queues operations, unless it needs other ranks.
#pragma once

#include "engine/integrator.h"

namespace mdmini {

template <ComputeDevice Device> class Stepper {
public:
    Stepper(const DomainArrays<Device>& arrays, Interactions& interactions)
        : arrays_(arrays), interactions_(interactions) {}

    void runBatch(const Batch& batch) {
        int reports = 0;
        for (int offset = 0; offset < std::ssize(batch.steps); ++offset) {
            runStep(batch.steps[offset], offset, reports);
            if (batch.steps[offset].report) ++reports;
        }
        once(AdvanceClock{coupling_.view().state, static_cast<int>(batch.steps.size())});
    }

    /// This comes before every search.
    void prepareBox() { once(PrepareBox{coupling_.view()}); }

    /// Saves the state, and makes clusters and the outer list from it.
    void search() {
        device_.timed(Part::Sort, [&] {
            saveState();
            sortSavedAtoms();
        });
        device_.timed(Part::Search, [&] {
            arrays_.pairs.clearPools();
            interactions_.search();
        });
    }

    /// After an incident, this leaves the state that was saved before.
    void saveState() {
        atoms_.save(atoms_.saved());
        coupling_.save();
        terms_.save();
    }

    /// Goes back to the state at the last search.
    void rewind() {
        atoms_.restore(atoms_.saved());
        coupling_.rewind();
        terms_.rewind();
    }

    /// Waits for the device. The result has the home atoms, in their order.
    State savedState() {
        State state = coupling_.saved();
        terms_.getSaved(state);
        for (const auto& [from, to] : {std::pair{&atoms_.saved().xq, &state.x}, {&atoms_.saved().v, &state.v}}) {
            const std::vector<Float4> packed = device_.download(*from);
            to->resize(atoms_.homeCount());
            std::transform(packed.begin(), packed.begin() + atoms_.homeCount(), to->begin(),
                           [](Float4 a) { return a.xyz(); });
        }
        return state;
    }

    /// The atoms must have slots for the state's box. `x` and `v` are those of this rank's atoms. Giving them
    /// slots wrapped the positions, but the first search must start from the bits that an unbroken run has.
    void resume(const State& state, const std::vector<Vec3>& x, const std::vector<Vec3>& v) {
        device_.upload(atoms_.saved().xq, packAll(x, arrays_.domain.atoms.plainCharges()));
        device_.upload(atoms_.saved().v, packAll(v, arrays_.domain.atoms.inverseMass));
        coupling_.setSaved(state);
        terms_.setSaved(state);
        rewind();
        if (parameters_.deforms()) prepareBox(); // The flow follows from the box.
        if (!state.hasKinetic) integrator_.measureMotion({.kinetic = true});
    }

    /// Takes the saved positions as the current ones.
    void adoptSavedPositions(const DMat3& box) {
        once(SetBox{coupling_.view(), box});
        sortSavedAtoms();
    }

    /// Constrains a fresh start, places the virtual sites, and measures the kinetic energy.
    void prepareStart() {
        integrator_.prepareStart();
        if (parameters_.isDynamics()) saveState();
    }

    /// This is a minimiser's move; see Backend::descend.
    void descend(float scale, const std::vector<Vec3>& direction) const {
        if (!direction.empty()) {
            const Domain& domain = arrays_.domain;
            std::vector<Float4> own(domain.homeCount);
            for (int k = 0; k < domain.homeCount; ++k)
                own[k] = pack(direction[domain.hasHalo ? domain.globalIndex[k] : k], domain.atoms.inverseMass[k]);
            if (!own.empty()) device_.transfer(atoms_.particles().v, own.data(), own.size() * sizeof(Float4));
        }
        integrator_.descend(scale);
    }

private:
    /// `offset` is the step's place in its batch, and `report` the number of reports before it there.
    void runStep(StepWork work, int offset, int report) {
        if (parameters_.growsLambda()) integrator_.growLambda(offset);
        if (work.onHost && TermForces<Device>(arrays_, interactions_, work, offset).prepareAll()) work.energy = true;
        interactions_.addForces(work);
        atoms_.foldForces();
        addTermForces(work, offset);
        arrays_.slow.addToOthers(work);
        if (work.samples && parameters_.energyGroupCount > 1) sumGroupEnergies();
        // The update shares out the forces of water sites itself, but that is too late for a frame.
        arrays_.sites.shareForces(work.forces ? 0 : 1, work.energy);

        const bool integrates = work.motion == Motion::Integrate;
        if (integrates) integrator_.catchUp(work, offset);
        if (work.hasFrame())
            device_.timed(Part::Frame, [&] { perAtom(CaptureFrame{atoms_.particles(), work, arrays_.frame.data()}); });
        if (integrates) integrator_.advance(work, offset);
        if (work.motion == Motion::ProjectForces) integrator_.projectForces(work);
        integrator_.close(work, offset, report);
        if (integrates) arrays_.sites.place(1);
    }

    void addTermForces(StepWork work, int offset) {
        if (arrays_.global.forces.terms.empty()) return;
        device_.timed(Part::Terms, [&] {
            TermForces<Device>(arrays_, interactions_, work, offset).addAll();
            atoms_.foldForces();
        });
    }

    void sumGroupEnergies() {
        device_.timed(Part::Terms, [&] {
            arrays_.bookGroupEnergies();
            totalSums(sums_, interactions_, arrays_.global.forces.registry.groups.columns);
        });
    }

    void sortSavedAtoms() {
        if (parameters_.deforms())
            perAtom(
                WrapInFlow{{atoms_.particles(), coupling_.view()}, atoms_.saved().xq.data(), atoms_.saved().v.data()});
        atoms_.sortSavedAtoms();
    }

    template <class Op> void once(const Op& op) { device_.forEach(1, op); }
    template <class Op> void perAtom(const Op& op) { device_.forEach(atoms_.homeCount(), op); }

    const DomainArrays<Device>& arrays_;
    Interactions& interactions_;
    Device& device_ = arrays_.global.device;
    const AtomArrays<Device>& atoms_ = arrays_.atoms;
    const SumArrays<Device>& sums_ = arrays_.global.sums;
    const CouplingArrays<Device>& coupling_ = arrays_.global.coupling;
    const TermArrays<Device>& terms_ = arrays_.global.terms;
    const Parameters& parameters_ = arrays_.global.model.input.parameters;
    Integrator<Device> integrator_{arrays_, interactions_};
};

} // namespace mdmini
