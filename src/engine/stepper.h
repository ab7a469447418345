// The order of work in a step, for any device. Each call only queues operations, unless it says otherwise.
#pragma once

#include "engine/integrator.h"
#include "engine/interactions.h"

namespace mdmini {

template <ComputeDevice Device> class Stepper {
public:
    Stepper(DomainArrays<Device>& arrays, Interactions<Device>& interactions)
        : arrays_(arrays), interactions_(interactions) {}

    void runBatch(const Batch& batch) {
        int reports = 0;
        for (int offset = 0; offset < std::ssize(batch.steps); ++offset) {
            runStep(batch.steps[offset], offset, reports);
            if (batch.steps[offset].report) ++reports;
        }
        once(AdvanceClock{coupling_.view().state, static_cast<int>(batch.steps.size())});
    }

    /// Saves the state, and makes domains, clusters and the outer list from it.
    void search() {
        prepareBox();
        saveState();
        sortSavedAtoms();
        device_.timed(Part::Search, [&] { interactions_.search(); });
    }

    /// Makes the saved atoms the current ones.
    void sortSavedAtoms() {
        const AtomCopies saved = atoms_.saved().view();
        if (parameters_.deforms())
            device_.forEach(saved.items().places(), WrapInFlow{{atoms_.particles(), coupling_.view()}, saved});
        arrays_.sortSavedAtoms();
    }

    /// After an incident, this leaves the state that was saved before.
    void saveState() {
        atoms_.save(atoms_.saved());
        coupling_.save();
        terms_.save();
    }

    /// Goes back to the state at the last search. No atom may have changed ranks since.
    void rewind() {
        atoms_.restore(atoms_.saved());
        coupling_.rewind();
        terms_.rewind();
    }

    /// Waits for the device. The result has no atoms.
    State savedState() {
        State state = coupling_.saved();
        terms_.getSaved(state);
        return state;
    }

    /// Waits for the device. `home` are this rank's atoms, and must have slots. Their positions stay as they are given,
    /// since the first search must start from the bits that an unbroken run has.
    void resume(const State& state, const HeldAtoms& home) {
        atoms_.saved().upload(home);
        coupling_.setSaved(state);
        terms_.setSaved(state);
        rewind();
        if (parameters_.deforms()) prepareBox(); // The flow follows from the box.
        if (!state.hasKinetic) integrator_.measureMotion({.kinetic = true});
    }

    void setBox(const DMat3& box) { once(SetBox{coupling_.view(), box}); }

    /// Constrains a fresh start, places the virtual sites, and measures the kinetic energy.
    void prepareStart() {
        integrator_.prepareStart();
        if (parameters_.isDynamics()) saveState();
    }

    /// This is a minimiser's move; see Backend::descend.
    void descend(float scale, const std::vector<Vec3>& direction) const {
        if (!direction.empty()) {
            const std::vector<Float4> packed = packAll(direction, arrays_.model.atoms.inverseMass);
            device_.transfer(atoms_.particles().v, packed.data(), packed.size() * sizeof(Float4));
        }
        integrator_.descend(scale);
    }

private:
    /// `offset` is the step's place in its batch, and `report` the number of reports before it there.
    void runStep(StepWork work, int offset, int report) {
        if (parameters_.growsLambda()) integrator_.growLambda(offset);
        if (work.onHost && TermForces<Device>(arrays_, work, offset).prepareAll()) work.energy = true;
        addForces(work, offset);
        arrays_.slow.addToOthers(work);
        if (work.samples && parameters_.energyGroupCount > 1) sumGroupEnergies();
        // The update shares out the forces of water sites itself, but that is too late for a frame.
        arrays_.sites.shareForces(work.forces ? 0 : 1, work.energy);

        const bool integrates = work.motion == Motion::Integrate;
        if (integrates) integrator_.catchUp(work, offset);
        if (work.hasFrame())
            device_.timed(Part::Frame, [&] {
                device_.forEach(atoms_.home().items().places(),
                                CaptureFrame{atoms_.particles(), work, arrays_.frame.data()});
            });
        if (integrates) integrator_.advance(work, offset);
        if (work.motion == Motion::ProjectForces) integrator_.projectForces(work);
        integrator_.close(work, offset, report);
        if (integrates) arrays_.sites.place(1);
    }

    /// On most steps, a GPU runs the force terms' short kernels beside the other forces. They come afterwards where
    /// the host may read forces, or where the order of sums or exchanges matters.
    void addForces(StepWork work, int offset) {
        const auto addTerms = [&] {
            device_.timed(Part::Terms, [&] { TermForces<Device>(arrays_, work, offset).addAll(); });
        };
        const bool hasTerms = !arrays_.global.forces.terms.empty();
        if (hasTerms && Device::queues && !work.onHost && !work.energy && !arrays_.partition &&
            !arrays_.global.sums.exact)
            return interactions_.addForces(work, offset, addTerms);
        // A step with the host gets a graph of its forces, whose kernels take longer to launch one by one than to run.
        if (work.onHost && !arrays_.partition) device_.replay({work}, [&] { interactions_.addForces(work, offset); });
        else interactions_.addForces(work, offset);
        atoms_.foldForces();
        if (!hasTerms) return;
        addTerms();
        atoms_.foldForces();
    }

    void sumGroupEnergies() {
        device_.timed(Part::Terms, [&] {
            arrays_.bookGroupEnergies();
            arrays_.global.totalSums(arrays_.global.forces.registry.groups.columns);
        });
    }

    void prepareBox() { once(PrepareBox{coupling_.view()}); }
    template <class Op> void once(const Op& op) { device_.forEach(1, op); }

    DomainArrays<Device>& arrays_;
    Interactions<Device>& interactions_;
    Device& device_ = arrays_.global.device;
    const AtomArrays<Device>& atoms_ = arrays_.atoms;
    const CouplingArrays<Device>& coupling_ = arrays_.global.coupling;
    const TermArrays<Device>& terms_ = arrays_.global.terms;
    const Parameters& parameters_ = arrays_.global.model.input.parameters;
    Integrator<Device> integrator_{arrays_};
};

} // namespace mdmini
