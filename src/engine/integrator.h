// This file has the part of a step that follows the forces: the move with its constraints, and the coupling around it.
#pragma once

#include "engine/term_forces.h"
#include "integrate/flow.h"

namespace mdmini {

/// In its methods, `offset` is a step's place in its batch.
template <ComputeDevice Device> class Integrator {
public:
    explicit Integrator(const DomainArrays<Device>& arrays) : arrays_(arrays) {}

    void prepareStart() const {
        if (!parameters_.continuation) {
            move(Displace{{1, 0}, 0});
            constrainTerms({.motion = Motion::None, .positions = true}, 0);
        }
        arrays_.sites.place(0);
        if (!parameters_.isDynamics()) return;
        if (!parameters_.continuation) {
            if (parameters_.growsLambda()) growConstraints(-1);
            if (velocityVerlet_) drive(HalfKick{{0, 0}}, 0);
            else drive(Retrace{{-dt_, 0}}, 0);
            constrainTerms({.motion = Motion::None, .velocities = true}, 0);
            const StepWork comMotion{.motion = Motion::None, .removeComMotion = true};
            measureMotion(comMotion);
            rescale(comMotion);
        }
        measureMotion({.kinetic = true});
    }

    void growLambda(int offset) const {
        const LambdaArrays<Device>& lambda = arrays_.global.lambda;
        lambda.grow(offset);
        if (perturbsMasses_)
            device_.forEach(arrays_.perturbed.atomCount(), GrowMasses{atoms_.particles(), atoms_.masses(),
                                                                      arrays_.perturbed.atoms(), lambda.lambdas()});
        growConstraints(1);
    }

    /// For velocity Verlet, this brings the velocities from half a step ago to now.
    void catchUp(StepWork work, int offset) const {
        if (!velocityVerlet_) return;
        if (work.accelerateBox) open({.accelerateBox = true}, offset);
        if (!work.velocitiesCaughtUp)
            drive(HalfKick{{dt_ / 2, 0}, work.accelerateBox ? coupling_.view().state : nullptr}, dt_ / 2);
        if (!work.kinetic && !work.removeComMotion) return;
        device_.timed(Part::Coupling, [&] {
            measureMotion(work);
            rescale({.removeComMotion = work.removeComMotion});
            if (work.closesChain) perAtom(ScaleVelocities{atoms_.particles(), coupling_.view().baths});
        });
    }

    /// Couples the temperature, and moves the atoms a step on.
    void advance(StepWork work, int offset) const {
        if (velocityVerlet_) work.accelerateBox = false;
        if (work.thermostat || work.accelerateBox || (langevin_ && coupling_.anneals())) open(work, offset);
        if (work.thermostat && parameters_.deforms()) measureDrift();
        sumKineticSlope(work);
        if (arrays_.slow.needsTrial(work)) {
            arrays_.slow.trial([&] { leap(work, offset); });
            arrays_.sites.shareForces(1, false);
            StepWork unmeasured = work;
            unmeasured.energy = unmeasured.report = false;
            leap(unmeasured, offset);
        } else {
            leap(work, offset);
        }
        constrainTerms(work, offset);
        if (!velocityVerlet_) sumKineticSlope(work);
    }

    /// Does everything after the move: sums, pressure, report, removal of centre-of-mass motion and the next box.
    /// `report` is the number of reports before this step in its batch.
    void close(StepWork work, int offset, int report) const {
        if (velocityVerlet_) work.kinetic = work.removeComMotion = false;
        if (!work.energy && !work.kinetic && !work.removeComMotion && !work.accelerateBox && !parameters_.deforms())
            return;
        device_.timed(Part::Coupling, [&] {
            if (work.kinetic || work.removeComMotion) sumMotion(work);
            if (work.report) arrays_.update.sumConstraintError(atoms_.particles());
            if (work.energy || work.kinetic || work.removeComMotion)
                arrays_.global.totalSums({sum::virial, motionColumns_.end});
            if (work.report && parameters_.freeEnergy)
                arrays_.global.totalSums(arrays_.global.forces.registry.perturbed.columns);
            coupling_.closeStep(work, offset, report);
            if (work.report) arrays_.global.terms.fillReport(report);
            rescale(work);
        });
    }

    /// This totals no other sums, since the constraint virial may still have to join those.
    void measureMotion(StepWork work) const {
        sumMotion(work);
        arrays_.global.totalSums(motionColumns_);
        device_.forEach(1, TakeMotion{coupling_.view(), work});
    }

    // These two are for a minimiser, which keeps forces or a direction in place of the velocities.
    void projectForces(StepWork work) const {
        move(ProjectForce{{1, 1}}, work.energy);
        sums_.add(atoms_.home().items(), MeasureForces{atoms_.particles()}, sum::forceSquared);
    }
    void descend(float scale) const {
        move(Displace{{1, 0}, scale});
        arrays_.sites.place(1);
    }

private:
    void open(StepWork work, int offset) const {
        device_.timed(Part::Coupling, [&] { device_.forEach(1, OpenStep{coupling_.view(), work, offset}); });
    }

    void leap(StepWork work, int offset) const {
        const Coupling coupling = coupling_.view();
        const float kick = velocityVerlet_ ? dt_ / 2 : dt_;
        const LeapFrog leapFrog{{dt_, 1 / kick},
                                kick,
                                offset,
                                static_cast<float>((work.last ? farAway : parameters_.cutoff()) / parameters_.dt),
                                parameters_.mostConstraintFailures,
                                work.thermostat ? coupling.baths : nullptr,
                                work.accelerateBox ? coupling.state : nullptr,
                                !velocityVerlet_ && !work.accelerateBox && !parameters_.isDriven() &&
                                    parameters_.mtsFactor == 1};
        if (langevin_) drive(Langevin{leapFrog, coupling}, kick, work);
        else drive(leapFrog, kick, work);
        if (work.report)
            arrays_.update.sumConstraintSlope(atoms_.particles(), arrays_.global.perturbedColumn() +
                                                                      sum::perturbed::linear(Lambda::Bonded));
    }

    template <class Rule> void move(const Rule& rule, bool sumsVirial = false) const {
        device_.timed(Part::Update, [&] { arrays_.update.move(Mobility<Rule>{atoms_.particles(), rule}, sumsVirial); });
    }

    /// Makes a move of dynamics, in which any accelerations act for the time `kick`.
    template <class Rule> void drive(const Rule& rule, float kick, StepWork work = {}) const {
        if (parameters_.isDriven()) perAtom(EnterFlow{flow(), coupling_.accelerations(), kick, work.thermostat});
        move(rule, work.energy);
        if (parameters_.deforms()) perAtom(LeaveFlow{flow(), Rule::changesPosition ? rule.dt : 0});
    }

    void constrainTerms(StepWork work, int offset) const { TermForces<Device>(arrays_, work, offset).constrainAll(); }

    /// Gives the constraints the lengths that they have so many steps on.
    void growConstraints(int steps) const {
        if (!perturbsMasses_ && !perturbsConstraints_) return;
        arrays_.update.growConstraints(atoms_.particles(), arrays_.global.lambda.lambdas(),
                                       steps * parameters_.freeEnergy->deltaLambda);
    }

    /// Leap-frog takes half of it before the move and half after, as for the kinetic energy itself.
    void sumKineticSlope(StepWork work) const {
        if (!work.report || !perturbsMasses_) return;
        sums_.add(arrays_.perturbed.atomCount(),
                  SumKineticSlope{atoms_.particles(), arrays_.perturbed.atoms(), velocityVerlet_ ? 1 : 0.5F},
                  arrays_.global.perturbedColumn() + sum::perturbed::linear(Lambda::Mass));
    }

    void sumMotion(StepWork work) const {
        const Items home = atoms_.home().items();
        for (int group = 0; group < motionGroups_; ++group) {
            if (parameters_.hasFlow()) sums_.add(home, SumThermalMotion{flow(), group}, sum::kinetic(group));
            else sums_.add(home, SumMotion{atoms_.particles(), group}, sum::kinetic(group));
        }
        if (parameters_.hasFlow()) sums_.add(home, SumFlow{flow()}, sum::flow(motionGroups_));
        for (int group = 0; work.removeComMotion && group < input_.spinGroupCount(); ++group)
            sums_.add(home, SumSpin{atoms_.particles(), coupling_.view().comGroups, group},
                      sum::spin(motionGroups_, group));
    }

    void measureDrift() const {
        sums_.add(atoms_.home().items(), SumFlow{flow()}, sum::flow(motionGroups_));
        arrays_.global.totalSums({sum::flow(motionGroups_), sum::spin(motionGroups_, 0)});
    }

    void rescale(StepWork work) const {
        if (work.removeComMotion && parameters_.commMode != mdp::CommMode::Linear) {
            // Under a steady force, the mean velocity since the last removal is half of the present one.
            const bool hasDrifted =
                parameters_.commMode == mdp::CommMode::AccelerationCorrection && work.motion == Motion::Integrate;
            perAtom(CorrectComMotion{atoms_.particles(), coupling_.view(),
                                     hasDrifted ? dt_ * static_cast<float>(parameters_.nstcomm) / 2 : 0});
        }
        const bool followBox = work.scaleBox || work.accelerateBox;
        if (work.removeComMotion || followBox)
            perAtom(Rescale{atoms_.particles(), coupling_.view(), work.removeComMotion, followBox});
    }

    Flow flow() const { return {atoms_.particles(), coupling_.view()}; }
    template <class Op> void perAtom(const Op& op) const { device_.forEach(atoms_.home().items(), op); }

    const DomainArrays<Device>& arrays_;

    Device& device_ = arrays_.global.device;
    const AtomArrays<Device>& atoms_ = arrays_.atoms;
    const SumArrays<Device>& sums_ = arrays_.global.sums;
    const CouplingArrays<Device>& coupling_ = arrays_.global.coupling;
    const RunInput& input_ = arrays_.global.model.input;
    const Parameters& parameters_ = input_.parameters;
    int motionGroups_ = input_.motionGroupCount();
    Span motionColumns_{sum::kinetic(0), sum::spin(motionGroups_, input_.spinGroupCount())};
    bool velocityVerlet_ = parameters_.integrator == mdp::Integrator::MdVv,
         langevin_ = parameters_.integrator == mdp::Integrator::Sd;
    bool perturbsMasses_ = parameters_.freeEnergy && input_.topology.perturbs(&AtomState::mass);
    bool perturbsConstraints_ = parameters_.freeEnergy && input_.topology.perturbsConstraints();
    float dt_ = static_cast<float>(parameters_.dt);
};

} // namespace mdmini
