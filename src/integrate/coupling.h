// The bookkeeping of a step: thermostats, barostat, pressure and reports. It runs in a single thread on
// the device, and keeps its state there, so that no step waits for the host.
#pragma once

#include "atoms/particles.h"
#include "device/work.h"
#include "input/state.h"
#include "integrate/report.h"
#include "model/model.h"
#include "physics/barostat.h"
#include "physics/thermostat.h"

namespace mdmini {

struct CouplingState {
    std::int64_t batchStart; // kernels know only their step's offset from it, so graphs can be replayed
    DMat3 box, boxVelocity;
    DMat3 scaling;  // of this step: box and positions are multiplied by it
    DMat3 pressure; // at the last energy step
    bool hasPressure;
    double barostatWork;
    double thermostatEnergy; // as a velocity-Verlet step reports it: before that step's coupling

    // For the per-atom kernels
    Mat3 boxFriction;    // Parrinello-Rahman: v loses v times this
    Mat3 strain;         // scaling - 1
    Vec3 velocityStrain; // C-rescale
};

struct DriftGroup {
    double mass;
    Vec3 velocity;
};

struct AnnealingPlan {
    Span points; // empty without annealing
    bool periodic;
};

/// What the controller needs from the input.
struct ControlSettings {
    double tinit, dt;
    std::int64_t seed;
    bool velocityVerlet;
    Thermostat thermostat;
    double thermostatInterval;
    double ensembleTemperature; // negative: the first bath's
    Piston piston;
    DispersionCorrection dispersion;
    double netChargeEnergy, coulombSelfEnergy, ljSelfEnergy;
    double cutoff, listRadius;
    int bathCount, driftGroupCount;
};

ControlSettings makeControlSettings(const Model& model, double listRadius);
CouplingState makeCouplingState(const RunInput& input);
std::vector<HeatBath> makeHeatBaths(const Parameters& p);
std::vector<DriftGroup> makeDriftGroups(const Model& model);
std::vector<AnnealingPlan> makeAnnealingPlans(const Parameters& p);
std::vector<AnnealingPoint> makeAnnealingPoints(const Parameters& p);

// A State without its atoms, to and from the form that a device keeps it in.
State stateOf(const CouplingState& coupling, const std::vector<HeatBath>& baths);
CouplingState couplingOf(const State& state);
std::vector<HeatBath> bathsOf(const State& state, const Parameters& p);

struct Controller {
    const ControlSettings* settings;
    CouplingState* state;
    HeatBath* baths;
    DriftGroup* driftGroups;
    const AnnealingPlan* annealing;
    const AnnealingPoint* annealingPoints;
    const double* totals;
    Cell* cell;
    Status* status;

    /// Before a search: the only time at which the box vectors may be exchanged for others.
    MD_HD void prepareBox() const {
        setBox(reduceTilt(state->box));
        checkBox(state->batchStart, settings->listRadius);
    }

    /// Before the move.
    MD_HD void open(StepWork work, int offset) const {
        const std::int64_t step = state->batchStart + offset;
        anneal(step);
        for (int g = 0; work.thermostat && g < settings->bathCount; ++g)
            baths[g].couple(settings->thermostat, settings->thermostatInterval,
                            {settings->seed, RandomUse::Thermostat, step, g});
        if (work.accelerateBox) accelerateBox();
    }

    /// Takes kinetic energies and momenta from the ledger.
    MD_HD void takeMotion(StepWork work) const {
        for (int g = 0; work.kinetic && g < settings->bathCount; ++g) {
            baths[g].previousKinetic = baths[g].kinetic;
            baths[g].kinetic = expandTensor(totals + sum::kinetic(g));
        }
        for (int g = 0; work.removeDrift && g < settings->driftGroupCount; ++g) {
            const double* momentum = totals + sum::momentum(g);
            const double mass = driftGroups[g].mass;
            driftGroups[g].velocity =
                mass > 0 ? (DVec3{momentum[0], momentum[1], momentum[2]} / mass).as<float>() : Vec3{};
        }
        state->thermostatEnergy = thermostatEnergy();
    }

    /// After the move. Fills the reports on an energy step, and moves on to the next box.
    MD_HD void close(StepWork work, int offset, Report& report, BathReport* bathReports) const {
        const std::int64_t step = state->batchStart + offset;
        anneal(step);
        if (!settings->velocityVerlet) takeMotion(work);
        if (work.energy) {
            measurePressure(work, report, bathReports);
            state->pressure = report.pressure;
            state->hasPressure = true;
        }
        if (work.scaleBox) chooseScaling(step, report.virial);
        if (work.scaleBox || work.accelerateBox) {
            state->strain = (state->scaling - DMat3::identity()).as<float>();
            setBox(settings->piston.keepShape(state->box * state->scaling, state->box));
            checkBox(step + 1, settings->cutoff);
        }
        if (work.report) completeReport(report);
    }

    MD_HD void setBox(const DMat3& box) const {
        state->box = box;
        cell->set(box);
    }

private:
    MD_HD void checkBox(std::int64_t step, double listRadius) const {
        const DMat3 box = reduceTilt(state->box);
        if (longestCutoff(box) >= settings->cutoff && longestListRadius(box) >= listRadius &&
            volume(box) < cube(double{farAway}))
            return;
        status->incident.flag(Trouble::Box, step, static_cast<float>(volume(box)), 0, 0);
    }

    MD_HD void anneal(std::int64_t step) const {
        const double time = settings->tinit + static_cast<double>(step) * settings->dt;
        for (int g = 0; g < settings->bathCount; ++g) {
            const Span points = annealing[g].points;
            if (points.size() == 0) continue;
            baths[g].setTarget(
                annealedTemperature(annealingPoints + points.begin, points.size(), annealing[g].periodic, time),
                settings->dt);
        }
    }

    MD_HD double thermostatEnergy() const {
        double energy = 0;
        for (int g = 0; g < settings->bathCount; ++g) energy += baths[g].storedEnergy();
        return energy;
    }

    MD_HD void accelerateBox() const {
        const Piston& piston = settings->piston;
        if (state->hasPressure)
            state->boxVelocity = piston.keepShape(
                state->boxVelocity + piston.interval * piston.boxAcceleration(state->pressure, state->box), state->box);
        const DMat3 strain = piston.interval * (invertBox(state->box) * state->boxVelocity);
        state->boxFriction = transpose(strain).as<float>();
        state->scaling = DMat3::identity() + strain;
    }

    MD_HD void chooseScaling(std::int64_t step, const DMat3& virial) const {
        const Piston& piston = settings->piston;
        if (piston.method == Barostat::CRescale) {
            const double kelvin = settings->ensembleTemperature >= 0 ? settings->ensembleTemperature : baths[0].target;
            state->scaling = piston.stochasticScaling(state->pressure, state->box, kelvin,
                                                      {settings->seed, RandomUse::Barostat, step, 0});
            state->velocityStrain = diagonalOf(invertBox(state->scaling) - DMat3::identity()).as<float>();
        } else {
            state->scaling = piston.berendsenScaling(state->pressure);
        }
        state->barostatWork += Piston::scalingWork(state->scaling, virial);
    }

    MD_HD void measurePressure(StepWork work, Report& report, BathReport* bathReports) const {
        DMat3 kinetic{};
        for (int g = 0; g < settings->bathCount; ++g) {
            const HeatBath& bath = baths[g];
            const DMat3 own = settings->velocityVerlet ? bath.kinetic : 0.5 * (bath.kinetic + bath.previousKinetic);
            kinetic = kinetic + own;
            bathReports[g] = {bath.temperature(trace(own)), work.thermostat ? bath.scale : 1, bath.friction,
                              bath.frictionIntegral};
        }
        // A net charge's virial is not the derivative of its energy, but this is what GROMACS reports and couples to.
        const double boxVolume = volume(state->box);
        const double uniform = settings->dispersion.virial(boxVolume) - settings->netChargeEnergy / square(boxVolume);
        const DMat3 virial = expandTensor(totals + sum::virial) + uniform * DMat3::identity();
        report.box = state->box;
        report.kinetic = kinetic;
        report.virial = virial;
        report.pressure = pressureTensor(kinetic, virial, state->box);
    }

    MD_HD void completeReport(Report& report) const {
        const double boxVolume = volume(report.box);
        for (int k = 0; k < sum::fixedCount; ++k) report.sums[k] = totals[k];
        report.sums[sum::coulombShort] += settings->coulombSelfEnergy;
        report.sums[sum::ljShort] += settings->ljSelfEnergy;
        report.sums[sum::coulombMesh] += settings->netChargeEnergy / boxVolume;
        report.dispersionEnergy = settings->dispersion.energy(boxVolume);
        report.dispersionPressure = -2 * barPerPressureUnit * settings->dispersion.virial(boxVolume) / boxVolume;
        report.boxVelocity = state->boxVelocity;
        report.couplingEnergy = state->thermostatEnergy + state->barostatWork;
        if (settings->piston.method == Barostat::ParrinelloRahman)
            report.couplingEnergy += settings->piston.boxEnergy(state->box, state->boxVelocity);
        report.largestForce = rankedSize(status->largestForce);
        report.largestForceAtom = rankedAtom(status->largestForce);
        report.mishaps = status->mishaps;
        report.worstConstraint = status->worstConstraint;
        status->largestForce = status->worstConstraint = 0;
    }
};

// The controller's turns, each a kernel of one thread.

struct PrepareBox {
    Controller controller;
    MD_HD void operator()(int /*only*/) const { controller.prepareBox(); }
};

struct SetBox {
    Controller controller;
    DMat3 box;
    MD_HD void operator()(int /*only*/) const { controller.setBox(reduceTilt(box)); }
};

struct SaveCoupling {
    Controller controller;
    CouplingState* state;
    HeatBath* baths;
    MD_HD void operator()(int /*only*/) const {
        if (controller.status->incident.happened()) return;
        *state = *controller.state;
        for (int g = 0; g < controller.settings->bathCount; ++g) baths[g] = controller.baths[g];
    }
};

struct OpenStep {
    Controller controller;
    StepWork work;
    int offset;
    MD_HD void operator()(int /*only*/) const { controller.open(work, offset); }
};

struct TakeMotion {
    Controller controller;
    StepWork work;
    MD_HD void operator()(int /*only*/) const { controller.takeMotion(work); }
};

struct CloseStep {
    Controller controller;
    StepWork work;
    int offset;
    Report* report;
    BathReport* bathReports;
    MD_HD void operator()(int /*only*/) const { controller.close(work, offset, *report, bathReports); }
};

struct AdvanceClock {
    CouplingState* state;
    int steps;
    MD_HD void operator()(int /*only*/) const {
        state->batchStart += steps;
        MD_TRACE("kernel: the next step is %lld\n", static_cast<long long>(state->batchStart));
    }
};

} // namespace mdmini
