// Reads the input record of a .tpr, which holds the .mdp settings. A comment after `skip` names the fields passed over.
#include "io/tpr.h"
#include "io/tpr_other_methods.h"

namespace mdmini {
namespace {

/// A reader of one input record. Its calls must follow the order of the fields in the file.
class ParameterReader {
public:
    ParameterReader(XdrReader& in, int version) : in_(in), version_(version) {}

    Parameters read() && {
        readRunControl();
        readOutputControl();
        readCutoffs();
        readEwald();
        readCoupling();
        readFreeEnergy();
        readAlgorithms();
        tpr::skipAdress(in_, version_, parameters_.otherMethods);
        if (in_.boolean()) readPull();
        tpr::skipSteering(in_, version_, parameters_.otherMethods);
        readGroupOptions();
        readWalls();
        const tpr::Numbers options = tpr::skipTail(in_, version_, parameters_.otherMethods);
        if (hasOutputControlInTree()) takeOutputControl(options);
        takeField(options);
        return std::move(parameters_);
    }

private:
    /// Reads one field. A double is stored as a `real`, and an enumeration as an integer.
    template <class T> void field(T& value) {
        if constexpr (std::is_same_v<T, bool>) value = in_.boolean();
        else if constexpr (std::is_same_v<T, double>) value = in_.real();
        else if constexpr (std::is_same_v<T, DMat3>) value = in_.matrix();
        else if constexpr (std::is_same_v<T, std::int64_t>) value = in_.get<T>();
        else value = static_cast<T>(in_.integer());
    }
    template <class... T> void fields(T&... values) { (field(values), ...); }

    bool note(bool isOn, const char* method) {
        if (isOn) parameters_.otherMethods.emplace_back(method);
        return isOn;
    }

    void readRunControl() {
        fields(parameters_.pbc, parameters_.periodicMolecules, parameters_.integrator, parameters_.nsteps,
               parameters_.initStep);
        in_.skip("i"); // simulation-part
        if (version_ >= 122 && in_.boolean())
            for (int levels = in_.index(3, "number of mts-levels"); levels > 0; --levels)
                fields(parameters_.mtsForces, parameters_.mtsFactor);
        if (version_ >= 131) in_.skip("r"); // mass-repartition-factor: the masses already have it
        if (version_ >= 129) {
            constexpr int constant = 1;
            const int setting = in_.integer();
            const double kelvin = in_.real();
            if (setting == constant) parameters_.ensembleTemperature = kelvin;
        }
        if (!hasOutputControlInTree()) fields(parameters_.nstcalcenergy);
        fields(parameters_.cutoffScheme);
        in_.skip("i");
        fields(parameters_.nstlist);
        in_.skip("ir"); // rtpi
        fields(parameters_.nstcomm, parameters_.commMode, parameters_.nstcgsteep, parameters_.nbfgscorr);
    }

    bool hasOutputControlInTree() const { return version_ >= 139; }

    void readOutputControl() {
        if (!hasOutputControlInTree())
            fields(parameters_.nstlog, parameters_.nstxout, parameters_.nstvout, parameters_.nstfout,
                   parameters_.nstenergy, parameters_.nstxoutCompressed);
        parameters_.tinit = in_.get<double>();
        parameters_.dt = in_.get<double>();
        if (!hasOutputControlInTree()) fields(parameters_.compressedPrecision);
    }

    void takeOutputControl(const tpr::Numbers& options) {
        const auto valueOf = [&](const std::string& name) {
            const auto found = options.find(name);
            if (found == options.end() || !(std::abs(found->second) <= std::numeric_limits<int>::max()))
                in_.fail("its output options lack " + name);
            return found->second;
        };
        for (const auto& [name, interval] : {std::pair{"nstcalcenergy", &parameters_.nstcalcenergy},
                                             {"nstlog", &parameters_.nstlog},
                                             {"nstxout", &parameters_.nstxout},
                                             {"nstvout", &parameters_.nstvout},
                                             {"nstfout", &parameters_.nstfout},
                                             {"nstenergy", &parameters_.nstenergy},
                                             {"nstxout-compressed", &parameters_.nstxoutCompressed}})
            *interval = static_cast<int>(valueOf(name));
        parameters_.compressedPrecision = valueOf("x-compression-precision");
    }

    void takeField(tpr::Numbers options) {
        for (int axis = 0; axis < 3; ++axis) {
            const std::string name = std::string("electric-field-") + "xyz"[axis];
            parameters_.field.at(axis) = {options[name + " E0"], options[name + " omega"], options[name + " t0"],
                                          options[name + " sigma"]};
        }
    }

    void readPull() {
        if (note(version_ < 101, "pull, in the form of GROMACS 5.0")) tpr::skipOldPull(in_);
        else parameters_.pull = readTprPull(in_, version_);
    }

    void readCutoffs() {
        fields(parameters_.bufferTolerance);
        if (version_ >= 133) fields(parameters_.bufferPressureTolerance);
        fields(parameters_.rlist);
        in_.skip(version_ < 108 ? "ri" : "i"); // rlistlong, of the group scheme
        fields(parameters_.coulombType, parameters_.coulombModifier);
        in_.skip("r"); // rcoulomb-switch
        fields(parameters_.rcoulomb, parameters_.vdwType, parameters_.vdwModifier, parameters_.rvdwSwitch,
               parameters_.rvdw);
        parameters_.dispCorr = static_cast<mdp::DispCorr>(in_.index(5, "DispCorr value"));
        fields(parameters_.epsilonR, parameters_.epsilonRf, parameters_.tableExtension);
        if (version_ >= 113) return;
        in_.skip("iirr");
        note(in_.integer() > 0, "implicit-solvent");
        in_.skip("rrrrrir");
    }

    void readEwald() {
        fields(parameters_.fourierSpacing, parameters_.fourierSize.x, parameters_.fourierSize.y,
               parameters_.fourierSize.z, parameters_.pmeOrder, parameters_.ewaldRtol, parameters_.ewaldRtolLj);
        parameters_.slabGeometry = in_.integer() != 0;
        fields(parameters_.epsilonSurface);
        parameters_.ljPmeLorentzBerthelot = in_.integer() != 0;
    }

    void readCoupling() {
        fields(parameters_.continuation, parameters_.tcoupl, parameters_.printNoseHooverVariables,
               parameters_.nsttcouple);
        fields(parameters_.pcoupl, parameters_.pcouplType, parameters_.nstpcouple, parameters_.tauP, parameters_.refP,
               parameters_.compressibility);
        parameters_.refcoordScaling = static_cast<mdp::RefcoordScaling>(in_.index(3, "refcoord-scaling value"));
        const int centres = version_ >= 135 ? in_.count() : 1;
        for (std::vector<DVec3>& ofState : parameters_.posresCom)
            for (int k = 0; k < centres; ++k) ofState.push_back(in_.vector());
        fields(parameters_.shakeTolerance);
    }

    void readLambdaTable(FreeEnergy& fe) {
        fe.states.resize(in_.checkedCount(in_.integer(), sizeof(Lambdas)));
        fe.listed = {Lambda::Fep};
        for (int component = 0; component < lambdaCount && !fe.states.empty(); ++component) {
            for (Lambdas& state : fe.states) state.values.at(component) = in_.get<double>();
            fe.listed.clear(); // Every component repeats the flags of all.
            for (int k = 0; k < lambdaCount; ++k)
                if (in_.boolean()) fe.listed.push_back(Lambda{k});
        }
    }

    void readFreeEnergy() {
        const bool isOn = in_.integer() != 0;
        FreeEnergy fe;
        fields(fe.state);
        fe.initLambda = in_.get<double>();
        fe.deltaLambda = in_.get<double>();
        readLambdaTable(fe);
        fields(fe.scAlpha, fe.scPower, fe.scRPower, fe.scSigma, fe.scCoulomb, fe.nstdhdl);
        fe.separateFile = in_.integer() == 0;
        fe.writesDerivatives = in_.integer() == 0;
        fields(fe.histogramSize);
        in_.skip("d"); // dh-hist-spacing
        fields(fe.printedEnergy);
        if (version_ >= 125) {
            fe.softCore = static_cast<mdp::SoftCoreFunction>(in_.index(2, "sc-function value"));
            fields(fe.gapsysLj, fe.gapsysCoulomb, fe.gapsysSigma);
        }
        fields(fe.neighbours);
        tpr::skipMovingStates(in_, version_, fe.allStates().size(), parameters_.otherMethods);
        if (!parameters_.isDynamics()) fe.deltaLambda = 0;
        if (isOn) parameters_.freeEnergy = std::move(fe);
    }

    void readAlgorithms() {
        DistanceRestraints& disre = parameters_.disre;
        disre.isEnsemble = in_.integer() == 2;
        disre.weighsEqually = in_.integer() != 0;
        fields(disre.isMixed, disre.forceConstant, disre.tau, disre.outputInterval);
        if (!parameters_.isDynamics()) disre.tau = 0;
        in_.skip("rri"); // orientation restraints, which are refused by their lists
        fields(parameters_.emstep, parameters_.emtol);
        in_.skip("bir"); // shake-sor, niter, fcstep
        parameters_.shake = in_.integer() != 0;
        constexpr int highestCount = 1000;
        parameters_.lincsOrder = in_.index(highestCount, "lincs-order");
        in_.skip("r"); // lincs-warnangle
        parameters_.lincsIterations = in_.index(highestCount, "lincs-iter");
        in_.skip("r"); // bd-fric
        fields(parameters_.seed, parameters_.deform, parameters_.cosAcceleration);
        if (!parameters_.isDynamics()) parameters_.cosAcceleration = 0;
        in_.skip("iiiirrrr"); // userint, userreal
    }

    void readGroupOptions() {
        constexpr int mostGroups = mostTemperatureGroups + 1;
        std::vector<TemperatureGroup>& baths = parameters_.temperatureGroups;
        baths.resize(in_.index(mostGroups, "temperature group"));
        parameters_.noseHooverChainLength = in_.index(1000, "nh-chain-length");
        const int accelerated = version_ < 123 || version_ >= 126 ? in_.count() : 0;
        parameters_.freezeDims.resize(in_.index(mostGroups, "freeze group"));
        parameters_.energyGroupCount = in_.index(mostGroups, "energy group");
        for (const auto value : {&TemperatureGroup::degreesOfFreedom, &TemperatureGroup::refT, &TemperatureGroup::tauT})
            for (TemperatureGroup& bath : baths) fields(bath.*value);
        for (IVec3& frozen : parameters_.freezeDims) fields(frozen.x, frozen.y, frozen.z);
        std::vector<DVec3>& accelerations = parameters_.accelerations;
        for (int g = 0; g < accelerated; ++g) accelerations.push_back(in_.vector());
        if (std::ranges::count(accelerations, DVec3{}) == accelerated) accelerations.clear();
        const std::vector<int> pairFlags = in_.integers(square<std::int64_t>(parameters_.energyGroupCount));
        note(std::ranges::any_of(pairFlags, [](int flags) { return flags % 2 != 0; }), "energygrp-excl");
        note(std::ranges::any_of(pairFlags, [](int flags) { return flags > 1; }), "energygrp-table");

        for (TemperatureGroup& bath : baths) fields(bath.annealing);
        const std::vector<int> pointCounts = in_.integers(std::ssize(baths));
        for (std::size_t g = 0; g < baths.size(); ++g) {
            const std::vector<double> times = in_.reals(pointCounts[g]), kelvins = in_.reals(pointCounts[g]);
            if (baths[g].annealing == mdp::Annealing::No) continue;
            for (std::size_t k = 0; k < times.size(); ++k) baths[g].annealingPoints.push_back({times[k], kelvins[k]});
        }
    }

    void readWalls() {
        Walls& walls = parameters_.walls;
        fields(walls.count, walls.type, walls.linearBelow, walls.atomTypes[0], walls.atomTypes[1], walls.densities[0],
               walls.densities[1], walls.ewaldStretch);
    }

    XdrReader& in_;
    int version_;
    Parameters parameters_;
};

} // namespace

Parameters readTprParameters(XdrReader& in, int version) { return ParameterReader(in, version).read(); }

} // namespace mdmini
