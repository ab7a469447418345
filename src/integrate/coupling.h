// This file does the bookkeeping of a step: thermostats, barostat, pressure and reports. It runs in a single thread on
// the device, and keeps its state there, so that no step waits for the host.
#pragma once

#include "atoms/particles.h"
#include "device/work.h"
#include "integrate/coupling_state.h"
#include "integrate/report.h"

namespace mdmini {

/// Coupling applies the thermostats and the barostat, whose formulas are in physics/thermostat.h and
/// physics/barostat.h. It only points to device memory, and one thread at a time may call it.
struct Coupling {
    const CouplingSettings* settings;
    CouplingState* state;
    HeatBath* baths;
    ComGroup* comGroups;
    const AnnealingPlan* annealing;
    const AnnealingPoint* annealingPoints;
    const double* totals;
    Cell* cell;
    Status* status;

    /// Reduces the box's tilt before a search, the only time at which the box vectors may be exchanged for others.
    MD_HD void prepareBox() const {
        setBox(reduceTilt(state->box));
        checkBox(state->batchStart, settings->listRadius);
    }

    /// Starts a step, before the move: anneals, couples the temperature and accelerates the box.
    MD_HD void open(StepWork work, int offset) const {
        const std::int64_t step = state->batchStart + offset;
        anneal(step);
        if (work.thermostat) coupleBaths(step);
        if (work.accelerateBox) accelerateBox();
    }

    /// Takes kinetic energies and momenta from the global sums.
    MD_HD void takeMotion(StepWork work) const {
        for (int g = 0; work.kinetic && g < settings->bathCount; ++g) {
            baths[g].previousKinetic = baths[g].kinetic;
            baths[g].kinetic = expandTensor(totals + sum::kinetic(g));
        }
        for (int g = 0; work.removeComMotion && g < settings->comGroupCount; ++g) {
            const double* momentum = totals + sum::momentum(g);
            const double mass = comGroups[g].mass;
            const double upwards = settings->cellStretch == 1 ? momentum[2] : 0; // Walls do not conserve it.
            comGroups[g].velocity = mass > 0 ? (DVec3{momentum[0], momentum[1], upwards} / mass).as<float>() : Vec3{};
        }
        for (int g = 0; work.removeComMotion && g < settings->spinGroupCount; ++g)
            comGroups[g].measureSpin(totals + sum::spin(settings->motionGroupCount, g));
        if (work.kinetic) takeFlow(work);
        if (work.closesChain) closeChains();
        state->thermostatEnergy = thermostatEnergy();
    }

    /// Returns the mean of the velocities that are left beside the flow of `deform`, once SumFlow has been totalled.
    MD_HD DVec3 drift() const { return DVec3{flowSums()[0], flowSums()[1], flowSums()[2]} / flowSums()[3]; }

    /// Ends a step, after the move: fills the reports on an energy step, and moves on to the next box.
    MD_HD void close(StepWork work, int offset, Measurements& report, BathReport* bathReports) const {
        const std::int64_t step = state->batchStart + offset;
        anneal(step);
        if (!settings->velocityVerlet) takeMotion(work);
        if (work.energy) {
            measurePressure(work, report, bathReports);
            state->pressure = report.pressure;
            state->hasPressure = true;
        }
        const double earlierWork = state->barostatWork;
        if (work.scaleBox) chooseScaling(step, report.virial);
        if (work.scaleBox || work.accelerateBox) {
            state->strain = (state->scaling - DMat3::identity()).as<float>();
            setBox(settings->barostat.keepShape(state->box * state->scaling, state->box));
            checkBox(step + 1, settings->cutoff);
        }
        if (settings->deforms && work.motion == Motion::Integrate) {
            setBox(state->box + settings->deformation.changeOf(state->box, step));
            checkBox(step + 1, settings->cutoff);
        }
        // As in GROMACS, only leap-frog counts this step's scaling already.
        if (work.report) completeReport(report, settings->velocityVerlet ? earlierWork : state->barostatWork);
    }

    MD_HD void setBox(const DMat3& box) const {
        state->box = box;
        cell->set(box, settings->cellStretch);
        if (settings->deforms)
            state->flowGradient =
                (invertBox(box) * ((1 / settings->dt) * settings->deformation.changeOf(box, state->batchStart)))
                    .as<float>();
    }

private:
    MD_HD const double* flowSums() const { return totals + sum::flow(settings->motionGroupCount); }

    /// A run with `deform` has one bath.
    MD_HD void takeFlow(StepWork work) const {
        const double mass = flowSums()[3];
        if (settings->deforms) baths[0].kinetic = baths[0].kinetic - (mass / 2) * outer(drift(), drift());
        if (settings->cosAcceleration != 0 && work.samples)
            state->cosineAmplitude = static_cast<float>(2 * flowSums()[4] / mass);
    }

    MD_HD void coupleBaths(std::int64_t step) const {
        for (int g = 0; g < settings->bathCount; ++g)
            baths[g].couple(settings->thermostat, settings->thermostatInterval,
                            {settings->seed, RandomUse::Thermostat, step, g});
    }

    MD_HD void closeChains() const {
        coupleBaths(0); // A chain draws no random numbers.
        for (int g = 0; g < settings->bathCount; ++g)
            baths[g].kinetic = square<double>(baths[g].scale) * baths[g].kinetic;
    }

    MD_HD void checkBox(std::int64_t step, double listRadius) const {
        const DMat3 box = reduceTilt({state->box.x, state->box.y, settings->cellStretch * state->box.z});
        if (longestCutoff(box) >= settings->cutoff && longestListRadius(box) >= listRadius &&
            volume(box) < cube(double{farAway}))
            return;
        status->incident.flag(Trouble::Box, step, static_cast<float>(volume(state->box)), 0, 0);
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
        const PressureCoupling& barostat = settings->barostat;
        if (state->hasPressure)
            state->boxVelocity = barostat.keepShape(
                state->boxVelocity + barostat.interval * barostat.boxAcceleration(state->pressure, state->box),
                state->box);
        const DMat3 strain = barostat.interval * (invertBox(state->box) * state->boxVelocity);
        state->boxFriction = transpose(strain).as<float>();
        state->scaling = DMat3::identity() + strain;
    }

    MD_HD void chooseScaling(std::int64_t step, const DMat3& virial) const {
        const PressureCoupling& barostat = settings->barostat;
        if (barostat.method == Barostat::CRescale) {
            const double kelvin = settings->ensembleTemperature >= 0 ? settings->ensembleTemperature : baths[0].target;
            state->scaling = barostat.stochasticScaling(state->pressure, state->box, kelvin,
                                                        {settings->seed, RandomUse::Barostat, step, 0});
            state->velocityStrain = diagonalOf(invertBox(state->scaling) - DMat3::identity()).as<float>();
        } else {
            state->scaling = barostat.berendsenScaling(state->pressure, state->box);
        }
        state->barostatWork += PressureCoupling::scalingWork(state->scaling, virial);
    }

    MD_HD void measurePressure(StepWork work, Measurements& report, BathReport* bathReports) const {
        DMat3 kinetic{};
        for (int g = 0; g < settings->bathCount; ++g) {
            const HeatBath& bath = baths[g];
            const DMat3 own = settings->velocityVerlet ? bath.kinetic : 0.5 * (bath.kinetic + bath.previousKinetic);
            kinetic = kinetic + own;
            bathReports[g] = {bath.temperature(trace(own)), work.thermostat ? bath.scale : 1, bath.friction,
                              bath.frictionIntegral};
        }
        // With the input's own split, a net charge gets GROMACS's virial, -E / V. The true one is -E / 2.
        const double boxVolume = volume(state->box);
        const double netCharge =
            settings->uniform.netChargeEnergy / (boxVolume * (settings->exactNetChargeVirial ? 2 : boxVolume));
        const DMat3 virial = sum::virialOf(totals, settings->uniform.dispersion.virial(boxVolume) - netCharge);
        report.box = state->box;
        report.kinetic = kinetic;
        report.virial = virial;
        report.pressure = pressureTensor(kinetic, virial, state->box);
    }

    MD_HD void completeReport(Measurements& report, double barostatWork) const {
        const double boxVolume = volume(report.box);
        for (int k = 0; k < sum::fixedCount; ++k) report.sums[k] = totals[k];
        report.sums[sum::coulombShort] += settings->uniform.coulombSelfEnergy;
        report.sums[sum::ljShort] += settings->uniform.ljSelfEnergy;
        report.sums[sum::coulombPme] += settings->uniform.netChargeEnergy / boxVolume;
        report.dispersionEnergy = settings->uniform.dispersion.energy(boxVolume);
        report.dispersionPressure =
            -2 * barPerPressureUnit * settings->uniform.dispersion.virial(boxVolume) / boxVolume;
        report.lambdas = settings->uniform.lambdas;
        report.boxVelocity = state->boxVelocity;
        report.cosineAmplitude = state->cosineAmplitude;
        report.couplingEnergy = state->thermostatEnergy + barostatWork;
        if (settings->barostat.method == Barostat::ParrinelloRahman)
            report.couplingEnergy += settings->barostat.boxEnergy(state->box, state->boxVelocity);
        report.largestForce = rankedSize(status->largestForce);
        report.largestForceAtom = rankedAtom(status->largestForce);
        report.mishaps = status->mishaps;
        report.worstConstraint = status->worstConstraint;
        status->largestForce = status->worstConstraint = 0;
    }
};

// Each of these operations is a kernel of one thread.

struct PrepareBox {
    Coupling coupling;
    MD_HD void operator()(int /*only*/) const { coupling.prepareBox(); }
};

struct SetBox {
    Coupling coupling;
    DMat3 box;
    MD_HD void operator()(int /*only*/) const { coupling.setBox(reduceTilt(box)); }
};

struct OpenStep {
    Coupling coupling;
    StepWork work;
    int offset;
    MD_HD void operator()(int /*only*/) const { coupling.open(work, offset); }
};

struct TakeMotion {
    Coupling coupling;
    StepWork work;
    MD_HD void operator()(int /*only*/) const { coupling.takeMotion(work); }
};

struct CloseStep {
    Coupling coupling;
    StepWork work;
    int offset;
    Measurements* report;
    BathReport* bathReports;
    MD_HD void operator()(int /*only*/) const { coupling.close(work, offset, *report, bathReports); }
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
