#include "integrate/coupling.h"

namespace mdmini {
namespace {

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
    if (p.pcouplType == mdp::PcouplType::SemiIsotropic) isotropy = Isotropy::SemiIsotropic;
    return {barostatOf(p), isotropy, p.nstpcouple * p.dt, p.tauP, p.refP, p.compressibility};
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
            .comGroupCount = model.input.comGroupCount()};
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
    return groups;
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
