// The order of work in a step, for any device. Each call only queues operations, unless it needs other ranks.
#pragma once

#include "engine/term_forces.h"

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
            atoms_.sortSavedAtoms();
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
        if (!state.hasKinetic) measureMotion({.kinetic = true});
    }

    /// Takes the saved positions as the current ones.
    void adoptSavedPositions(const DMat3& box) {
        once(SetBox{coupling_.view(), box});
        atoms_.sortSavedAtoms();
    }

    /// Constrains a fresh start, places the virtual sites, and measures the kinetic energy.
    void prepareStart() {
        const StepWork comMotion{.removeComMotion = true}, kinetic{.kinetic = true};
        if (!parameters_.continuation) {
            move(Displace{{1, 0}, 0});
            constrainTerms({.motion = Motion::None, .positions = true}, 0);
        }
        arrays_.sites.place(0);
        if (!parameters_.isDynamics()) return;
        if (!parameters_.continuation) {
            if (parameters_.growsLambda()) growConstraints(-1);
            if (velocityVerlet()) move(HalfKick{{0, 0}});
            else move(Retrace{{-dt_, 0}});
            constrainTerms({.motion = Motion::None, .velocities = true}, 0);
            measureMotion(comMotion);
            rescale(comMotion);
        }
        measureMotion(kinetic);
        saveState();
    }

    /// Moves along the forces that a minimiser has stored in place of the velocities.
    void descend(float scale) {
        move(Displace{{1, 0}, scale});
        arrays_.sites.place(1);
    }

private:
    /// `offset` is the step's place in its batch, and `report` the number of reports before it there.
    void runStep(StepWork work, int offset, int report) {
        if (parameters_.growsLambda()) growLambda(offset);
        interactions_.addForces(work);
        atoms_.foldForces();
        addTermForces(work, offset);
        if (work.samples && parameters_.energyGroupCount > 1) sumGroupEnergies();
        // The update shares out the forces of water sites itself, but that is too late for a frame.
        arrays_.sites.shareForces(work.forces ? 0 : 1, work.energy);

        const bool integrates = work.motion == Motion::Integrate;
        if (integrates && velocityVerlet()) finishVerletStep(work);
        if (work.hasFrame())
            device_.timed(Part::Frame, [&] { perAtom(CaptureFrame{atoms_.particles(), work, arrays_.frame.data()}); });
        if (integrates) integrate(work, offset);
        if (work.motion == Motion::ProjectForces) {
            move(ProjectForce{{1, 1}}, work.energy);
            sums_.add(atoms_.homeCount(), MeasureForces{atoms_.particles()}, sum::forceSquared);
        }
        close(work, offset, report);
        if (integrates) arrays_.sites.place(1);
    }

    void growLambda(int offset) {
        const LambdaArrays<Device>& lambda = arrays_.global.lambda;
        lambda.grow(offset);
        if (perturbsMasses_)
            device_.forEach(arrays_.perturbed.atomCount(), GrowMasses{atoms_.particles(), atoms_.masses(),
                                                                      arrays_.perturbed.atoms(), lambda.lambdas()});
        growConstraints(1);
    }

    /// Gives the constraints the lengths that they have so many steps on.
    void growConstraints(int steps) {
        if (!perturbsMasses_ && !perturbsConstraints_) return;
        arrays_.update.growConstraints(atoms_.particles(), arrays_.global.lambda.lambdas(),
                                       steps * parameters_.freeEnergy->deltaLambda);
    }

    /// Leap-frog takes half of it before the move and half after, as for the kinetic energy itself.
    void sumKineticSlope(StepWork work) {
        if (!work.report || !perturbsMasses_) return;
        sums_.add(arrays_.perturbed.atomCount(),
                  SumKineticSlope{atoms_.particles(), arrays_.perturbed.atoms(), velocityVerlet() ? 1 : 0.5F},
                  arrays_.global.perturbedColumn() + sum::perturbed::linear(Lambda::Mass));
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

    void constrainTerms(StepWork work, int offset) {
        TermForces<Device>(arrays_, interactions_, work, offset).constrainAll();
    }

    void integrate(StepWork work, int offset) {
        const Coupling coupling = coupling_.view();
        const bool langevin = parameters_.integrator == mdp::Integrator::Sd;
        if (work.thermostat || work.accelerateBox || (langevin && coupling_.anneals()))
            device_.timed(Part::Coupling, [&] { once(OpenStep{coupling, work, offset}); });
        const float kick = velocityVerlet() ? dt_ / 2 : dt_;
        const LeapFrog leapFrog{{dt_, 1 / kick},
                                kick,
                                offset,
                                static_cast<float>((work.last ? farAway : parameters_.cutoff()) / parameters_.dt),
                                parameters_.mostConstraintFailures,
                                work.thermostat ? coupling.baths : nullptr,
                                work.accelerateBox ? coupling.state : nullptr,
                                !velocityVerlet() && !work.accelerateBox};
        sumKineticSlope(work);
        if (langevin) move(Langevin{leapFrog, coupling}, work.energy);
        else move(leapFrog, work.energy);
        constrainTerms(work, offset);
        if (!velocityVerlet()) sumKineticSlope(work);
        if (work.report)
            arrays_.update.sumConstraintSlope(arrays_.global.perturbedColumn() +
                                              sum::perturbed::linear(Lambda::Bonded));
    }

    /// Brings the velocities from half a step ago to now.
    void finishVerletStep(StepWork work) {
        if (!work.velocitiesCaughtUp) move(HalfKick{{dt_ / 2, 0}});
        if (!work.kinetic && !work.removeComMotion) return;
        device_.timed(Part::Coupling, [&] {
            measureMotion(work);
            rescale(work);
        });
    }

    /// Does everything after the move: sums, pressure, report, removal of centre-of-mass motion and the next box.
    void close(StepWork work, int offset, int report) {
        if (velocityVerlet()) work.kinetic = work.removeComMotion = false;
        if (!work.energy && !work.kinetic && !work.removeComMotion && !work.accelerateBox) return;
        device_.timed(Part::Coupling, [&] {
            if (work.kinetic || work.removeComMotion) sumMotion();
            if (work.report) arrays_.update.sumConstraintError(atoms_.particles());
            totalSums(sums_, interactions_, {sum::virial, sum::kinetic(motionGroups_)});
            if (work.report && parameters_.freeEnergy)
                totalSums(sums_, interactions_, arrays_.global.forces.registry.perturbed.columns);
            coupling_.closeStep(work, offset, report);
            if (work.report) terms_.fillReport(report);
            rescale(work);
        });
    }

    template <class Rule> void move(const Rule& rule, bool sumsVirial = false) {
        device_.timed(Part::Update, [&] { arrays_.update.move(Mobility<Rule>{atoms_.particles(), rule}, sumsVirial); });
    }

    void sumMotion() {
        for (int group = 0; group < motionGroups_; ++group)
            sums_.add(atoms_.homeCount(), SumMotion{atoms_.particles(), group}, sum::kinetic(group));
    }

    /// This totals no other sums, since the constraint virial may still have to join those.
    void measureMotion(StepWork work) {
        sumMotion();
        totalSums(sums_, interactions_, {sum::kinetic(0), sum::kinetic(motionGroups_)});
        once(TakeMotion{coupling_.view(), work});
    }

    void rescale(StepWork work) {
        const bool followBox = work.scaleBox || work.accelerateBox;
        if (work.removeComMotion || followBox)
            perAtom(Rescale{atoms_.particles(), coupling_.view(), work.removeComMotion, followBox});
    }

    bool velocityVerlet() const { return parameters_.integrator == mdp::Integrator::MdVv; }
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
    int motionGroups_ = arrays_.global.model.input.motionGroupCount();
    const Topology& topology_ = arrays_.global.model.input.topology;
    bool perturbsMasses_ = parameters_.freeEnergy && topology_.perturbs(&AtomState::mass);
    bool perturbsConstraints_ = parameters_.freeEnergy && topology_.perturbsConstraints();
    float dt_ = static_cast<float>(parameters_.dt);
};

} // namespace mdmini
