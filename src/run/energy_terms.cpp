#include "run/energy_terms.h"

#include <fmt/format.h>

#include "run/free_energy.h"

namespace mdmini {
namespace {

constexpr const char* energyUnit = "kJ/mol";
constexpr std::string_view axisNames = "XYZ";

} // namespace

double valueOf(const EnergyTerms& terms, std::string_view name) {
    return terms.at(std::ranges::find(terms, name, &EnergyTerm::name) - terms.begin()).value;
}

EnergyNamer::EnergyNamer(const Model& model, const TermRegistry& registry, bool rerun)
    : model_(model), registry_(registry), parameters_(model.input.parameters), rerun_(rerun) {
    for (int id = 0; id < functionCount; ++id) {
        const auto function = static_cast<Function>(id);
        const bool implicitSolvent = function >= Function::Gb12 && function <= Function::Gb14;
        if (isBonded(function) && !implicitSolvent && function != Function::NonbondedPair &&
            model.input.topology.uses(function))
            bonded_.push_back(function);
    }
}

EnergyTerms EnergyNamer::name(const Report& report) const {
    EnergyTerms terms;
    addPotential(terms, report);
    if (!rerun_) addThermodynamics(terms, report);
    if (parameters_.freeEnergy) addLambdaSlopes(terms, report);
    if (const auto count = static_cast<double>(model_.constraints.listed.size());
        count > 0 && !parameters_.shake && !rerun_)
        terms.push_back({"Constr. rmsd", "", std::sqrt(report.sums[sum::constraintError] / count)});
    if (parameters_.changesBox()) addBox(terms, report);
    if (!rerun_) {
        if (parameters_.changesBox() && isDiagonal(parameters_.refP)) addEnthalpy(terms, report.box);
        addTensors(terms, report);
    }
    for (const Observable& observable : registry_.observables)
        terms.push_back({observable.name, observable.unit, observable.value(report.terms)});
    if (!rerun_ && parameters_.cosAcceleration != 0) addViscosity(terms, report);
    addEnergyGroups(terms, report);
    if (!rerun_) addBaths(terms, report.baths);
    return terms;
}

DhdlSample EnergyNamer::dhdl(const Report& report, const EnergyTerms& terms) const {
    DhdlSample sample = sampleFreeEnergy(model_, registry_, report);
    sample.potential = valueOf(terms, "Potential");
    sample.kinetic = trace(report.kinetic);
    sample.volumeWork = volumeWork(report.box);
    return sample;
}

int EnergyNamer::termCount() const {
    return static_cast<int>(
        name({{}, std::vector<BathReport>(parameters_.temperatureGroups.size()), registry_.zeros()}).size());
}

std::optional<double> EnergyNamer::conservedEnergy(const EnergyTerms& terms) const {
    const bool isCoupled =
        parameters_.integrator == mdp::Integrator::Sd || parameters_.hasThermostat() || parameters_.hasBarostat();
    const auto term = std::ranges::find(terms, isCoupled ? "Conserved En." : "Total Energy", &EnergyTerm::name);
    return term != terms.end() ? std::optional(term->value) : std::nullopt;
}

EnergyTerms EnergyNamer::fixedBox(const Report& report) const {
    EnergyTerms terms;
    if (!parameters_.changesBox()) addBox(terms, report);
    return terms;
}

void EnergyNamer::addPotential(EnergyTerms& terms, const Report& report) const {
    double potential = 0;
    const auto add = [&](std::string_view name, double value) {
        terms.push_back({std::string(name), energyUnit, value});
        potential += value;
    };
    const auto energyOf = [&](Function function) { return report.sums.at(sum::bonded(function)); };

    for (const Function function : bonded_)
        if (function < Function::Pair) add(info(function).name, energyOf(function));
    if (std::ranges::any_of(bonded_, isListedPair)) {
        add("LJ-14", energyOf(Function::Pair) + energyOf(Function::ChargedPair));
        add("Coulomb-14", report.sums[sum::coulombListed]);
    }
    add("LJ (SR)", report.sums[sum::ljShort]);
    if (parameters_.dispCorr != mdp::DispCorr::No) add("Disper. corr.", report.dispersionEnergy);
    add("Coulomb (SR)", report.sums[sum::coulombShort]);
    if (parameters_.usesCoulombPme()) add("Coul. recip.", report.sums[sum::coulombPme]);
    if (parameters_.usesLjPme()) add("LJ recip.", report.sums[sum::ljPme]);
    for (const Function function : bonded_) {
        if (function > Function::ChargedPair) add(info(function).name, energyOf(function));
        if (function == Function::DistanceRestraint)
            terms.push_back({"D.R.Viol. (nm)", "nm", report.sums[sum::restraintViolation]});
    }
    for (const auto& [name, energy] : registry_.energies) add(name, report.terms[energy]);
    terms.push_back({"Potential", energyUnit, potential});
}

void EnergyNamer::addThermodynamics(EnergyTerms& terms, const Report& report) const {
    if (parameters_.isDynamics()) {
        const double kinetic = trace(report.kinetic), total = valueOf(terms, "Potential") + kinetic;
        terms.push_back({"Kinetic En.", energyUnit, kinetic});
        terms.push_back({"Total Energy", energyUnit, total});
        const bool shearsBox = parameters_.pcoupl == mdp::Pcoupl::ParrinelloRahman && !isDiagonal(parameters_.refP);
        // A dispersion correction without its pressure drives nothing. As in mdrun, only md-vv takes it out again.
        const bool omitsDispersion =
            parameters_.integrator == mdp::Integrator::MdVv && !parameters_.correctsDispersionPressure();
        const double conserved = total + report.couplingEnergy - (omitsDispersion ? report.dispersionEnergy : 0);
        if (parameters_.integrator != mdp::Integrator::Sd &&
            (parameters_.hasThermostat() || parameters_.hasBarostat()) && !shearsBox)
            terms.push_back({"Conserved En.", energyUnit, conserved});
        const double degreesOfFreedom = parameters_.degreesOfFreedom();
        terms.push_back({"Temperature", "K", degreesOfFreedom > 0 ? 2 * kinetic / (boltzmann * degreesOfFreedom) : 0});
    }
    if (parameters_.dispCorr != mdp::DispCorr::No) terms.push_back({"Pres. DC", "bar", report.dispersionPressure});
    terms.push_back({"Pressure", "bar", trace(report.pressure) / 3});
}

void EnergyNamer::addLambdaSlopes(EnergyTerms& terms, const Report& report) const {
    constexpr std::array names{"dVremain/dl", "dEkin/dl", "dVcoul/dl", "dVvdw/dl", "dVbonded/dl", "dVrestraint/dl"};
    const Lambdas slopes = sampleFreeEnergy(model_, registry_, report).slopes;
    for (const Lambda component : parameters_.freeEnergy->listed)
        if (component != Lambda::Temperature)
            terms.push_back({names.at(static_cast<int>(component)), energyUnit, slopes[component]});
}

void EnergyNamer::addBoxElements(EnergyTerms& terms, std::string_view prefix, const DMat3& values,
                                 const char* unit) const {
    const auto add = [&](int row, int column) {
        terms.push_back({fmt::format("{}{}{}", prefix, axisNames[row], axisNames[column]), unit, values[row][column]});
    };
    for (int axis = 0; axis < 3; ++axis) add(axis, axis);
    if (!shears()) return;
    add(1, 0);
    add(2, 0);
    add(2, 1);
}

void EnergyNamer::addBox(EnergyTerms& terms, const Report& report) const {
    const DMat3& box = report.box;
    if (!shears())
        for (int axis = 0; axis < 3; ++axis)
            terms.push_back({fmt::format("Box-{}", axisNames[axis]), "nm", box[axis][axis]});
    else addBoxElements(terms, "Box-", box, "nm");
    terms.push_back({"Volume", "nm^3", volume(box)});
    terms.push_back({"Density", "kg/m^3", densityOf(report)});
}

double EnergyNamer::densityOf(const Report& report) const {
    const double mass = mix(model_.atoms.totalMass[0], model_.atoms.totalMass[1], report.lambdas[Lambda::Mass]);
    return kgPerM3PerDensityUnit * mass / volume(report.box);
}

/// The method is that of Hess, J. Chem. Phys. 116, 209 (2002).
void EnergyNamer::addViscosity(EnergyTerms& terms, const Report& report) const {
    const double drive = parameters_.cosAcceleration * densityOf(report) * square(report.box.z.z / (2 * pi));
    terms.push_back({"2CosZ*Vel-X", "nm/ps", report.cosineAmplitude});
    terms.push_back({"1/Viscosity", "m s/kg", 1e6 * report.cosineAmplitude / drive});
}

double EnergyNamer::volumeWork(const DMat3& box) const {
    const double bar = parameters_.holdsSurfaceTension() ? parameters_.refP.z.z : trace(parameters_.refP) / 3;
    return volume(box) * bar / barPerPressureUnit;
}

void EnergyNamer::addEnthalpy(EnergyTerms& terms, const DMat3& box) const {
    const double work = volumeWork(box);
    terms.push_back({"pV", energyUnit, work});
    terms.push_back({"Enthalpy", energyUnit, valueOf(terms, "Total Energy") + work});
}

void EnergyNamer::addTensors(EnergyTerms& terms, const Report& report) const {
    const auto addTensor = [&](std::string_view prefix, const DMat3& values, const char* unit) {
        for (int row = 0; row < 3; ++row)
            for (int column = 0; column < 3; ++column)
                terms.push_back(
                    {fmt::format("{}{}{}", prefix, axisNames[row], axisNames[column]), unit, values[row][column]});
    };
    const DMat3& pressure = report.pressure;
    addTensor("Vir-", report.virial, energyUnit);
    addTensor("Pres-", pressure, "bar");
    terms.push_back({"#Surf*SurfTen", "bar nm", (pressure.z.z - (pressure.x.x + pressure.y.y) / 2) * report.box.z.z});
    if (parameters_.hasPiston()) addBoxElements(terms, "Box-Vel-", report.boxVelocity, "nm/ps");
}

void EnergyNamer::addEnergyGroups(EnergyTerms& terms, const Report& report) const {
    namespace column = sum::groups;
    const std::vector<std::string>& names = model_.input.topology.groups(GroupKind::Energy).names;
    const auto count = static_cast<int>(model_.energyGroups.selfEnergies.size());
    for (int a = 0; a < count; ++a)
        for (int b = a; b < count; ++b) {
            const auto add = [&](std::string_view kind, int place, double self) {
                terms.push_back(
                    {fmt::format("{}:{}-{}", kind, names[a], names[b]), energyUnit,
                     report.terms[registry_.groups][column::pair(a, b, count) + place] + (a == b ? self : 0)});
            };
            const auto& [coulomb, lj] = model_.energyGroups.selfEnergies[a];
            add("Coul-SR", column::coulombShort, mix(coulomb[0], coulomb[1], report.lambdas[Lambda::Coulomb]));
            add("LJ-SR", column::ljShort, mix(lj[0], lj[1], report.lambdas[Lambda::Vdw]));
            if (std::ranges::none_of(bonded_, isListedPair)) continue;
            add("Coul-14", column::coulombListed, 0);
            add("LJ-14", column::ljListed, 0);
        }
}

void EnergyNamer::addBaths(EnergyTerms& terms, std::span<const BathReport> baths) const {
    const std::vector<std::string>& names = model_.input.topology.groups(GroupKind::Temperature).names;
    const auto add = [&](std::string_view prefix, std::size_t g, const char* unit, double value) {
        terms.push_back({fmt::format("{}-{}", prefix, g < names.size() ? names[g] : "rest"), unit, value});
    };
    for (std::size_t g = 0; g < baths.size(); ++g) add("T", g, "K", baths[g].temperature);
    for (std::size_t g = 0; parameters_.hasThermostat() && g < baths.size(); ++g) {
        if (parameters_.tcoupl != mdp::Tcoupl::NoseHoover) {
            add("Lamb", g, "", baths[g].scale);
        } else if (parameters_.printNoseHooverVariables) {
            for (int j = 0; j < (parameters_.hasChains() ? parameters_.noseHooverChainLength : 1); ++j) {
                const std::string link = parameters_.hasChains() ? fmt::format("-{}", j) : "";
                add("Xi" + link, g, "1/ps", baths[g].frictionIntegral.at(j));
                add("vXi" + link, g, "1/ps", baths[g].friction.at(j));
            }
        }
    }
}

} // namespace mdmini
