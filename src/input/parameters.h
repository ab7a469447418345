// This file has the .mdp settings of a run, as grompp resolved them. Enumerators have the numbers that a .tpr stores.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/vec.h"
#include "input/free_energy.h"
#include "input/pull.h"
#include "physics/thermostat.h"

namespace mdmini {

namespace mdp {
enum class Pbc { Xyz = 0, Xy = 2 };
enum class Integrator { Md = 0, Steep = 1, Cg = 2, Lbfgs = 6, Sd = 9, MdVv = 10 };
enum class CutoffScheme { Verlet = 0 };
enum class CommMode { Linear, Angular, None, AccelerationCorrection };
enum class CoulombType { Cutoff = 0, ReactionField = 1, Pme = 3, ReactionFieldZero = 16 };
enum class VdwType { Cutoff = 0, Pme = 5 };
enum class Modifier { PotentialShift = 1, None = 2, PotentialSwitch = 3, ForceSwitch = 5 };
enum class DispCorr { No, EnerPres, Ener, AllEnerPres, AllEner };
enum class Tcoupl { No = 0, Berendsen = 1, NoseHoover = 2, VRescale = 6 };
enum class Pcoupl { No = 0, Berendsen = 1, ParrinelloRahman = 2, CRescale = 5 };
enum class PcouplType { Isotropic, SemiIsotropic, Anisotropic, SurfaceTension };
enum class RefcoordScaling { No, All, Com };
enum class Annealing { No, Single, Periodic };
enum class WallType { NineThree, TenFour, Table, TwelveSix };
} // namespace mdp

constexpr int mostTemperatureGroups = 256; // an atom's group is stored in a byte
constexpr std::int64_t mostSteps = std::int64_t{1} << 60U;

struct TemperatureGroup {
    double degreesOfFreedom = 0, refT = 0, tauT = -1; // refT in K; tauT in ps, negative if not coupled
    mdp::Annealing annealing{};
    std::vector<AnnealingPoint> annealingPoints;

    /// Returns the target in K: ref-t, or what annealing makes of it at this time.
    double targetAt(double time) const {
        if (annealingPoints.empty()) return std::max(refT, 0.0);
        return annealedTemperature(annealingPoints.data(), static_cast<int>(annealingPoints.size()),
                                   annealing == mdp::Annealing::Periodic, time);
    }
};

/// Along one axis, E(t) = amplitude cos(omega (t - t0)) exp(-(t - t0)^2 / (2 sigma^2)), or without a sigma
/// amplitude cos(omega t). The units are V/nm and ps.
struct ElectricField {
    double amplitude = 0, omega = 0, t0 = 0, sigma = 0;

    MD_HD double at(double time) const {
        if (!(sigma > 0)) return omega == 0 ? amplitude : amplitude * std::cos(omega * time);
        return amplitude * std::cos(omega * (time - t0)) * std::exp(-square((time - t0) / sigma) / 2);
    }
};

/// Walls stand at z = 0 and at the top of the box.
struct Walls {
    int count = 0;
    mdp::WallType type{};
    double linearBelow = -1; // nm
    std::array<int, 2> atomTypes{};
    std::array<double, 2> densities{};
    double ewaldStretch = 3;
};

/// These are the options of NMR distance restraints.
struct DistanceRestraints {
    bool isEnsemble = false, weighsEqually = false, isMixed = false;
    double forceConstant = 0, tau = 0;
    int outputInterval = 0;
};

// These name the state of their time averages: the weight of the time before the run, and each pair's mean of r^-3.
constexpr const char *restraintAgeName = "restraint age", *restraintAveragesName = "restraint averages";

/// Parameters holds the .mdp options, mostly under their .mdp names, in nm, ps, K, bar and kJ/mol.
/// An enumerated option may hold a value that has no enumerator here, until input/support.h has checked it.
struct Parameters {
    mdp::Pbc pbc{};
    bool periodicMolecules = false;
    mdp::Integrator integrator{};
    std::int64_t nsteps = 0, initStep = 0; // nsteps = -1: no limit
    double tinit = 0, dt = 0;
    bool continuation = false;
    std::int64_t seed = 0;
    double emstep = 0, emtol = 0;
    int nstcgsteep = 0, nbfgscorr = 0;
    int mtsFactor = 1;      // steps between the slow forces
    unsigned mtsForces = 0; // a bit for each kind of slow force

    int nstcalcenergy = 0, nstlog = 0, nstenergy = 0, nstxout = 0, nstvout = 0, nstfout = 0, nstxoutCompressed = 0;
    double compressedPrecision = 0;
    int energyGroupCount = 1; // Each wall counts as one.

    mdp::CommMode commMode = mdp::CommMode::None;
    int nstcomm = 0;

    mdp::CutoffScheme cutoffScheme{};
    int nstlist = 0;
    double rlist = 0, bufferTolerance = -1, bufferPressureTolerance = -1;

    mdp::CoulombType coulombType{};
    mdp::Modifier coulombModifier = mdp::Modifier::PotentialShift;
    double rcoulomb = 0, epsilonR = 1, epsilonRf = 0; // an epsilon of 0 means infinity
    mdp::VdwType vdwType{};
    mdp::Modifier vdwModifier = mdp::Modifier::PotentialShift;
    double rvdwSwitch = 0, rvdw = 0;
    mdp::DispCorr dispCorr{};
    double tableExtension = 1, fourierSpacing = 0; // only for messages
    IVec3 fourierSize{};
    int pmeOrder = 4;
    double ewaldRtol = 0, ewaldRtolLj = 0, epsilonSurface = 0;
    bool slabGeometry = false, ljPmeLorentzBerthelot = false;

    mdp::Tcoupl tcoupl{};
    int nsttcouple = 0;
    bool printNoseHooverVariables = false;
    int noseHooverChainLength = 0; // Leap-frog has no chain, but its checkpoints have the room.
    std::vector<TemperatureGroup> temperatureGroups;
    double ensembleTemperature = -1; // negative: that of the first group

    mdp::Pcoupl pcoupl{};
    mdp::PcouplType pcouplType{};
    int nstpcouple = 0;
    double tauP = 0;
    DMat3 refP{}, compressibility{};
    mdp::RefcoordScaling refcoordScaling{};
    Ends<std::vector<DVec3>> posresCom; // box fractions: one for all, or one per centre-of-mass group

    bool shake = false;
    double shakeTolerance = 0;
    int lincsOrder = 4, lincsIterations = 1;
    std::uint64_t mostConstraintFailures = 1000; // from GMX_MAXCONSTRWARN, not the .tpr
    std::vector<IVec3> freezeDims;

    std::optional<FreeEnergy> freeEnergy; // Without it, state B is ignored.
    std::optional<Pull> pull;
    std::array<ElectricField, 3> field{};
    Walls walls;
    DistanceRestraints disre;

    std::vector<DVec3> accelerations; // of each acceleration group; empty if all are zero
    double cosAcceleration = 0;
    DMat3 deform{};

    /// These are the .mdp names of switched-on methods whose own settings are not kept, such as "awh".
    std::vector<std::string> otherMethods;

    bool isDynamics() const {
        return integrator != mdp::Integrator::Steep && integrator != mdp::Integrator::Cg &&
               integrator != mdp::Integrator::Lbfgs;
    }
    bool usesCoulombPme() const { return coulombType == mdp::CoulombType::Pme; }
    bool usesLjPme() const { return vdwType == mdp::VdwType::Pme; }
    bool correctsDispersionPressure() const {
        return dispCorr == mdp::DispCorr::EnerPres || dispCorr == mdp::DispCorr::AllEnerPres;
    }
    bool hasThermostat() const {
        return isDynamics() && integrator != mdp::Integrator::Sd && tcoupl != mdp::Tcoupl::No;
    }
    bool hasBarostat() const { return isDynamics() && pcoupl != mdp::Pcoupl::No; }
    bool hasChains() const { return integrator == mdp::Integrator::MdVv && tcoupl == mdp::Tcoupl::NoseHoover; }
    bool hasPiston() const { return hasBarostat() && pcoupl == mdp::Pcoupl::ParrinelloRahman; }
    bool holdsSurfaceTension() const { return hasBarostat() && pcouplType == mdp::PcouplType::SurfaceTension; }
    bool deforms() const { return isDynamics() && deform != DMat3{}; }
    bool changesBox() const { return hasBarostat() || deforms(); }
    /// Tells whether the atoms have a flow that does not count as heat.
    bool hasFlow() const { return deforms() || cosAcceleration != 0; }
    bool isDriven() const { return hasFlow() || !accelerations.empty(); }
    bool removesComMotion() const { return isDynamics() && commMode != mdp::CommMode::None && nstcomm > 0; }
    double degreesOfFreedom() const {
        double sum = 0;
        for (const TemperatureGroup& group : temperatureGroups) sum += group.degreesOfFreedom;
        return sum;
    }
    /// Returns the temperature of the ensemble, unless it has none or is annealed.
    std::optional<double> constantTemperature() const {
        if (ensembleTemperature >= 0) return ensembleTemperature;
        const auto isAsFirst = [&](const TemperatureGroup& group) {
            return group.annealing == mdp::Annealing::No && group.refT == temperatureGroups.front().refT;
        };
        const bool isCoupled = hasThermostat() || integrator == mdp::Integrator::Sd;
        return isCoupled && std::ranges::all_of(temperatureGroups, isAsFirst)
                   ? std::optional(temperatureGroups.front().refT)
                   : std::nullopt;
    }
    Lambdas lambdasAt(std::int64_t step) const { return freeEnergy ? freeEnergy->at(step) : Lambdas{}; }
    Lambdas startLambdas() const { return lambdasAt(initStep); }
    bool hasField() const {
        return std::ranges::any_of(field, [](const ElectricField& f) { return f.amplitude != 0; });
    }
    /// Returns how much taller than the box the periodic cell is; see Cell. It is 1 without walls.
    double cellStretch() const {
        if (pbc != mdp::Pbc::Xy) return 1;
        return usesCoulombPme() || usesLjPme() ? walls.ewaldStretch : Walls{}.ewaldStretch;
    }
    DMat3 cellOf(const DMat3& box) const { return {box.x, box.y, cellStretch() * box.z}; }
    bool growsLambda() const { return freeEnergy && freeEnergy->grows(); }
    /// Returns the interval of derivatives and foreign energies, or 0 if there are none.
    int nstdhdl() const { return freeEnergy ? freeEnergy->nstdhdl : 0; }
    double cutoff() const { return std::max(rcoulomb, rvdw); }
    /// Returns where mdrun's table for listed pairs ends, in nm, unless mdrun widens the pair list.
    double tableReach() const { return rlist + tableExtension; }
    double timeAt(std::int64_t step) const { return tinit + static_cast<double>(step) * dt; }
};

} // namespace mdmini
