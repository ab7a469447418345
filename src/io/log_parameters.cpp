#include "io/log_parameters.h"

#include <fmt/format.h>

#include "input/option_names.h"

namespace mdmini {
namespace {

template <class T> std::string row(std::string_view option, const T& value) {
    if constexpr (std::is_enum_v<T>) return row(option, mdp::nameOf(value));
    else if constexpr (std::is_floating_point_v<T>) return row(option, fmt::format("{:g}", value));
    else return fmt::format("   {:<30} = {}\n", option, value);
}

std::string matrix(std::string_view option, const DMat3& m) {
    std::string text = fmt::format("   {} (3x3):\n", option);
    for (int k = 0; k < 3; ++k)
        text += fmt::format("      {}[{:5}]={{{:12.5e}, {:12.5e}, {:12.5e}}}\n", option, k, m[k].x, m[k].y, m[k].z);
    return text;
}

/// A .tpr stores an infinite permittivity as 0.
double permittivity(double stored) { return stored == 0 ? HUGE_VAL : stored; }

std::string runControl(const Parameters& p) {
    return row("integrator", p.integrator) + row("tinit", p.tinit) + row("dt", p.dt) + row("nsteps", p.nsteps) +
           row("init-step", p.initStep) + row("mts", p.mtsFactor > 1) +
           (p.mtsFactor > 1 ? row("mts-level2-factor", p.mtsFactor) : "") + row("comm-mode", p.commMode) +
           row("nstcomm", p.nstcomm) + row("ld-seed", p.seed) + row("emtol", p.emtol) + row("emstep", p.emstep) +
           row("nstcgsteep", p.nstcgsteep) + row("nbfgscorr", p.nbfgscorr) + row("nstxout", p.nstxout) +
           row("nstvout", p.nstvout) + row("nstfout", p.nstfout) + row("nstlog", p.nstlog) +
           row("nstcalcenergy", p.nstcalcenergy) + row("nstenergy", p.nstenergy) +
           row("nstxout-compressed", p.nstxoutCompressed) + row("compressed-x-precision", p.compressedPrecision);
}

std::string interactions(const Parameters& p) {
    return row("cutoff-scheme", p.cutoffScheme) + row("nstlist", p.nstlist) + row("pbc", p.pbc) +
           row("periodic-molecules", p.periodicMolecules) + row("verlet-buffer-tolerance", p.bufferTolerance) +
           row("verlet-buffer-pressure-tolerance", p.bufferPressureTolerance) + row("rlist", p.rlist) +
           row("coulombtype", p.coulombType) + row("coulomb-modifier", p.coulombModifier) +
           row("rcoulomb", p.rcoulomb) + row("epsilon-r", permittivity(p.epsilonR)) +
           row("epsilon-rf", permittivity(p.epsilonRf)) + row("vdw-type", p.vdwType) +
           row("vdw-modifier", p.vdwModifier) + row("rvdw-switch", p.rvdwSwitch) + row("rvdw", p.rvdw) +
           row("DispCorr", p.dispCorr) + row("table-extension", p.tableExtension) +
           row("fourierspacing", p.fourierSpacing) + row("fourier-nx", p.fourierSize.x) +
           row("fourier-ny", p.fourierSize.y) + row("fourier-nz", p.fourierSize.z) + row("pme-order", p.pmeOrder) +
           row("ewald-rtol", p.ewaldRtol) + row("ewald-rtol-lj", p.ewaldRtolLj) +
           row("lj-pme-comb-rule", p.ljPmeLorentzBerthelot ? "Lorentz-Berthelot" : "Geometric") +
           row("ewald-geometry", p.slabGeometry ? "3dc" : "3d") + row("epsilon-surface", p.epsilonSurface);
}

std::string coupling(const Parameters& p) {
    return (p.ensembleTemperature >= 0 ? row("ensemble-temperature", p.ensembleTemperature) : "") +
           row("tcoupl", p.tcoupl) + row("nsttcouple", p.nsttcouple) + row("nh-chain-length", p.noseHooverChainLength) +
           row("print-nose-hoover-chain-variables", p.printNoseHooverVariables) + row("pcoupl", p.pcoupl) +
           (p.pcoupl == mdp::Pcoupl::No
                ? ""
                : row("pcoupltype", p.pcouplType) + row("nstpcouple", p.nstpcouple) + row("tau-p", p.tauP) +
                      matrix("compressibility", p.compressibility) + matrix("ref-p", p.refP)) +
           row("refcoord-scaling", p.refcoordScaling);
}

std::string freeEnergy(const Parameters& p) {
    if (!p.freeEnergy) return row("free-energy", "no");
    const FreeEnergy& fe = *p.freeEnergy;
    return row("free-energy", "yes") + row("init-lambda", fe.initLambda) + row("init-lambda-state", fe.state) +
           row("delta-lambda", fe.deltaLambda) + row("nstdhdl", fe.nstdhdl) + row("n-lambdas", fe.states.size()) +
           row("calc-lambda-neighbors", fe.neighbours) + row("sc-alpha", fe.scAlpha) + row("sc-power", fe.scPower) +
           row("sc-sigma", fe.scSigma) + row("sc-coul", fe.scCoulomb) +
           row("sc-function", fe.softCore == mdp::SoftCoreFunction::Gapsys ? "gapsys" : "beutler");
}

std::string algorithms(const Parameters& p) {
    return row("constraint-algorithm", p.shake ? "Shake" : "Lincs") + row("continuation", p.continuation) +
           row("shake-tol", p.shakeTolerance) + row("lincs-order", p.lincsOrder) +
           row("lincs-iter", p.lincsIterations) + row("nwall", p.walls.count) + row("wall-type", p.walls.type) +
           row("pull", p.pull.has_value()) + row("awh", false) + row("rotation", false) + freeEnergy(p) +
           row("cos-acceleration", p.cosAcceleration) + matrix("deform", p.deform) + row("simulated-tempering", false) +
           row("swapcoords", "no");
}

std::string groupOptions(const Parameters& p) {
    std::string text = "grpopts:\n";
    const auto addLine = [&](std::string_view label, const auto& items, auto textOf) {
        text += label;
        for (const auto& item : items) text += fmt::format("  {:>10}", textOf(item));
        text += '\n';
    };
    const auto number = [](auto member) {
        return [member](const auto& item) { return fmt::format("{:g}", item.*member); };
    };
    const std::vector<TemperatureGroup>& groups = p.temperatureGroups;
    addLine("   nrdf:", groups, number(&TemperatureGroup::degreesOfFreedom));
    addLine("   ref-t:", groups, number(&TemperatureGroup::refT));
    addLine("   tau-t:", groups, number(&TemperatureGroup::tauT));
    addLine("annealing:", groups, [](const TemperatureGroup& group) { return mdp::nameOf(group.annealing); });
    addLine("annealing-npoints:", groups, [](const TemperatureGroup& group) { return group.annealingPoints.size(); });
    for (std::size_t g = 0; g < groups.size(); ++g) {
        if (groups[g].annealingPoints.empty()) continue;
        addLine(fmt::format("annealing-time [{}]:\t", g), groups[g].annealingPoints,
                [](AnnealingPoint point) { return fmt::format("{:.1f}", point.time); });
        addLine(fmt::format("annealing-temp [{}]:\t", g), groups[g].annealingPoints,
                [](AnnealingPoint point) { return fmt::format("{:.1f}", point.temperature); });
    }
    std::vector<char> frozen;
    for (const IVec3 axes : p.freezeDims)
        for (int axis = 0; axis < 3; ++axis) frozen.push_back(axes[axis] != 0 ? 'Y' : 'N');
    addLine("   nfreeze:", frozen, std::identity{});
    return text;
}

} // namespace

std::string listParameters(const Parameters& p) {
    return "Input Parameters:\n" + runControl(p) + interactions(p) + coupling(p) + algorithms(p) + groupOptions(p);
}

} // namespace mdmini
