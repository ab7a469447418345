#include "integrate/coupling_state.h"

#include <complex>

namespace mdmini {
namespace {

constexpr const char* cosineName = "cosine flow"; // in checkpoints

Thermostat thermostatOf(const Parameters& p) {
    if (!p.hasThermostat()) return Thermostat::None;
    switch (p.tcoupl) {
    case mdp::Tcoupl::Berendsen: return Thermostat::Berendsen;
    case mdp::Tcoupl::NoseHoover: return Thermostat::NoseHoover;
    case mdp::Tcoupl::VRescale: return Thermostat::VRescale;
    case mdp::Tcoupl::No: break;
    }
    return Thermostat::None;
}

Barostat barostatOf(const Parameters& p) {
    if (!p.hasBarostat()) return Barostat::None;
    if (p.pcoupl == mdp::Pcoupl::Berendsen) return Barostat::Berendsen;
    return p.pcoupl == mdp::Pcoupl::CRescale ? Barostat::CRescale : Barostat::ParrinelloRahman;
}

PressureCoupling makePressureCoupling(const Parameters& p) {
    Isotropy isotropy = Isotropy::Anisotropic;
    if (p.pcouplType == mdp::PcouplType::Isotropic) isotropy = Isotropy::Isotropic;
    const bool holdsTension = p.holdsSurfaceTension();
    if (p.pcouplType == mdp::PcouplType::SemiIsotropic || holdsTension) isotropy = Isotropy::SemiIsotropic;
    const DMat3 target = holdsTension ? p.refP.z.z * DMat3::identity() : p.refP;
    return {barostatOf(p), isotropy,          p.nstpcouple * p.dt, p.tauP,
            target,        p.compressibility, holdsTension,        holdsTension ? p.refP.x.x : 0};
}

/// Returns where a centre-of-mass group is, as the circular mean of its box fractions. Along an axis over which it is
/// spread out, that is the middle of the box.
Vec3 anchorOf(const Model& model, int group) {
    const DMat3 inverse = invertBox(model.input.cell());
    std::array<std::complex<double>, 3> sums{};
    double count = 0;
    for (int a = 0; a < model.atoms.size(); ++a) {
        if (model.atoms.traits[a].comGroup != group) continue;
        const DVec3 fractions = model.input.x[a].as<double>() * inverse;
        for (int axis = 0; axis < 3; ++axis) sums.at(axis) += std::polar(1.0, 2 * pi * fractions[axis]);
        ++count;
    }
    DVec3 anchor{0.5, 0.5, 0.5};
    for (int axis = 0; axis < 3; ++axis)
        if (std::abs(sums.at(axis)) > 0.2 * count) anchor[axis] = std::arg(sums.at(axis)) / (2 * pi);
    return anchor.as<float>();
}

} // namespace

CouplingSettings makeCouplingSettings(const Model& model, double listRadius) {
    const Parameters& p = model.input.parameters;
    return {.tinit = p.tinit,
            .dt = p.dt,
            .seed = p.seed,
            .velocityVerlet = p.integrator == mdp::Integrator::MdVv,
            .thermostat = thermostatOf(p),
            .thermostatInterval = p.nsttcouple * p.dt,
            .ensembleTemperature = p.ensembleTemperature,
            .barostat = makePressureCoupling(p),
            .uniform = UniformTerms::between(model.nonbonded.uniform, p.startLambdas()),
            .exactNetChargeVirial = model.nonbonded.law.coulombKernel == CoulombKernel::Polynomial,
            .cutoff = p.cutoff(),
            .listRadius = listRadius,
            .cellStretch = p.cellStretch(),
            .bathCount = static_cast<int>(p.temperatureGroups.size()),
            .comGroupCount = model.input.comGroupCount(),
            .spinGroupCount = model.input.spinGroupCount(),
            .motionGroupCount = model.input.motionGroupCount(),
            .deforms = p.deforms(),
            .deformation = {p.dt * p.deform, model.input.box - (static_cast<double>(p.initStep) * p.dt) * p.deform},
            .cosAcceleration = p.cosAcceleration};
}

CouplingState makeCouplingState(const RunInput& input) {
    CouplingState state{};
    state.batchStart = input.parameters.initStep;
    state.box = input.box;
    state.boxVelocity = input.boxVelocity;
    return state;
}

std::vector<HeatBath> makeHeatBaths(const Parameters& p) {
    std::vector<HeatBath> baths;
    for (const TemperatureGroup& group : p.temperatureGroups) {
        HeatBath bath{};
        bath.degreesOfFreedom = group.degreesOfFreedom;
        bath.tau = group.tauT;
        bath.scale = 1;
        bath.chainLength = p.hasChains() ? std::max(p.noseHooverChainLength, 1) : 0;
        bath.setTarget(std::max(group.refT, 0.0), p.dt);
        // As in mdrun, the mass follows from the target at tinit, wherever a run starts or continues.
        if (thermostatOf(p) == Thermostat::NoseHoover && group.tauT > 0)
            bath.inertia = group.targetAt(p.tinit) * square(group.tauT / (2 * pi));
        baths.push_back(bath);
    }
    return baths;
}

State stateOf(const CouplingState& coupling, const std::vector<HeatBath>& baths) {
    State state;
    state.step = coupling.batchStart;
    state.box = coupling.box;
    state.boxVelocity = coupling.boxVelocity;
    state.pressure = coupling.pressure;
    state.barostatWork = coupling.barostatWork;
    if (coupling.cosineAmplitude != 0) state.terms[cosineName] = {coupling.cosineAmplitude};
    for (const HeatBath& bath : baths)
        state.baths.push_back({bath.kinetic, bath.removedEnergy, bath.friction, bath.frictionIntegral});
    return state;
}

CouplingState couplingOf(const State& state) {
    CouplingState coupling{};
    coupling.batchStart = state.step;
    coupling.box = state.box;
    coupling.boxVelocity = state.boxVelocity;
    coupling.pressure = state.pressure;
    coupling.hasPressure = trace(state.pressure) != 0;
    coupling.barostatWork = state.barostatWork;
    if (const auto cosine = state.terms.find(cosineName); cosine != state.terms.end() && !cosine->second.empty())
        coupling.cosineAmplitude = static_cast<float>(cosine->second.front());
    return coupling;
}

std::vector<HeatBath> bathsOf(const State& state, const Parameters& p) {
    std::vector<HeatBath> baths = makeHeatBaths(p);
    for (std::size_t g = 0; g < baths.size(); ++g) {
        const BathState& stored = state.baths.at(g);
        baths[g].kinetic = stored.kinetic;
        baths[g].removedEnergy = stored.removedEnergy;
        baths[g].friction = stored.friction;
        baths[g].frictionIntegral = stored.frictionIntegral;
    }
    return baths;
}

std::vector<ComGroup> makeComGroups(const Model& model) {
    std::vector<ComGroup> groups(model.input.comGroupCount());
    for (int a = 0; a < model.atoms.size(); ++a)
        if (const std::size_t g = model.atoms.traits[a].comGroup; g < groups.size())
            groups[g].mass += model.atoms.mass[a];
    for (int g = 0; g < model.input.spinGroupCount(); ++g) groups[g].anchor = anchorOf(model, g);
    return groups;
}

std::vector<Vec3> makeAccelerations(const RunInput& input) {
    const std::vector<DVec3>& ofGroup = input.parameters.accelerations;
    std::vector<Vec3> ofAtom(ofGroup.empty() ? 0 : input.topology.atomCount);
    for (int a = 0; a < std::ssize(ofAtom); ++a)
        ofAtom[a] = ofGroup[input.topology.groups(GroupKind::Acceleration).of(a)].as<float>();
    return ofAtom;
}

std::vector<AnnealingPlan> makeAnnealingPlans(const Parameters& p) {
    std::vector<AnnealingPlan> plans;
    for (const TemperatureGroup& group : p.temperatureGroups) {
        const int first = plans.empty() ? 0 : plans.back().points.end;
        plans.push_back({{first, first + static_cast<int>(group.annealingPoints.size())},
                         group.annealing == mdp::Annealing::Periodic});
    }
    return plans;
}

std::vector<AnnealingPoint> makeAnnealingPoints(const Parameters& p) {
    std::vector<AnnealingPoint> points;
    for (const TemperatureGroup& group : p.temperatureGroups)
        points.insert(points.end(), group.annealingPoints.begin(), group.annealingPoints.end());
    return points;
}

} // namespace mdmini
