// This file has the settings and the state of temperature and pressure coupling, as a device keeps them.
#pragma once

#include "input/state.h"
#include "model/model.h"
#include "model/uniform_terms.h"
#include "physics/barostat.h"
#include "physics/box.h"
#include "physics/deformation.h"
#include "physics/thermostat.h"

namespace mdmini {

/// A CouplingState is what Coupling carries from step to step, apart from the heat baths.
struct CouplingState {
    std::int64_t batchStart; // kernels know only their step's offset from it, so graphs can be replayed
    DMat3 box, boxVelocity;
    DMat3 scaling;  // of this step: box and positions are multiplied by it
    DMat3 pressure; // at the last energy step
    bool hasPressure;
    double barostatWork;
    double thermostatEnergy; // as a velocity-Verlet step reports it: before that step's coupling

    // The per-atom kernels read these.
    Mat3 boxFriction;      // Parrinello-Rahman: v loses v times this
    Mat3 strain;           // scaling - 1
    Vec3 velocityStrain;   // C-rescale
    Mat3 flowGradient;     // deform: the flow at x is x times this
    float cosineAmplitude; // cos-acceleration: that of the flow along x, as last measured
};

/// A ComGroup is a group of atoms whose centre-of-mass motion is removed.
struct ComGroup {
    double mass;
    Vec3 velocity;

    // These serve to remove its rotation too.
    Vec3 anchor;                  // in box fractions; its atoms are taken in the images nearest to this point
    Vec3 centre, angularVelocity; // The centre counts from the anchor.

    /// Takes the sums of m r, m r x v and m r r^T. A single atom or a linear group has axes without inertia.
    MD_HD void measureSpin(const double* sums) {
        if (!(mass > 0)) return;
        const DVec3 mean = DVec3{sums[0], sums[1], sums[2]} / mass;
        const DVec3 angularMomentum = DVec3{sums[3], sums[4], sums[5]} - mass * cross(mean, velocity.as<double>());
        const DMat3 spread = expandTensor(sums + 6) - mass * outer(mean, mean);
        const DMat3 inertia = (trace(spread) + 1e-8 * mass) * DMat3::identity() - spread;
        const DMat3 adjugate{cross(inertia.y, inertia.z), cross(inertia.z, inertia.x), cross(inertia.x, inertia.y)};
        centre = mean.as<float>();
        angularVelocity = (angularMomentum * adjugate / dot(inertia.x, adjugate.x)).as<float>();
    }
};

struct AnnealingPlan {
    Span points; // empty without annealing
    bool periodic;
};

/// These settings are what Coupling needs from the input.
struct CouplingSettings {
    double tinit, dt;
    std::int64_t seed;
    bool velocityVerlet;
    Thermostat thermostat;
    double thermostatInterval;
    double ensembleTemperature; // negative: the first bath's
    PressureCoupling barostat;
    UniformTerms uniform; // These follow lambda.
    bool exactNetChargeVirial;
    double cutoff, listRadius;
    double cellStretch;
    int bathCount, comGroupCount, spinGroupCount;
    int motionGroupCount;
    bool deforms;
    Deformation deformation;
    double cosAcceleration;
};

CouplingSettings makeCouplingSettings(const Model& model, double listRadius);
CouplingState makeCouplingState(const RunInput& input);
std::vector<HeatBath> makeHeatBaths(const Parameters& p);
std::vector<ComGroup> makeComGroups(const Model& model);
/// Returns the acceleration of each atom, or nothing without acceleration groups.
std::vector<Vec3> makeAccelerations(const RunInput& input);
std::vector<AnnealingPlan> makeAnnealingPlans(const Parameters& p);
std::vector<AnnealingPoint> makeAnnealingPoints(const Parameters& p);

// These convert a State without its atoms to and from the form that a device keeps it in.
State stateOf(const CouplingState& coupling, const std::vector<HeatBath>& baths);
CouplingState couplingOf(const State& state);
std::vector<HeatBath> bathsOf(const State& state, const Parameters& p);

} // namespace mdmini
