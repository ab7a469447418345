#include "input/support.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "input/option_names.h"
#include "physics/box.h"
#include "physics/pme.h"

namespace mdmini {
namespace {

using Reasons = std::vector<std::string>;

/// Refuses a value of an enumerated option that is not among `allowed`.
template <class Enum>
void checkChoice(Reasons& reasons, std::string_view option, Enum value, std::initializer_list<Enum> allowed) {
    if (std::ranges::find(allowed, value) != allowed.end()) return;
    std::vector<std::string> choices;
    for (const Enum choice : allowed) choices.push_back(nameOf(choice));
    reasons.push_back(
        lowerCase(fmt::format("{} = {} (supported: {})", option, nameOf(value), fmt::join(choices, ", "))));
}

void checkDynamics(Reasons& reasons, const Parameters& p) {
    using namespace mdp;
    checkChoice(
        reasons, "integrator", p.integrator,
        {Integrator::Md, Integrator::MdVv, Integrator::Sd, Integrator::Steep, Integrator::Cg, Integrator::Lbfgs});
    if (p.removesComMotion())
        checkChoice(reasons, "comm-mode", p.commMode,
                    {CommMode::Linear, CommMode::Angular, CommMode::AccelerationCorrection, CommMode::None});
    if (p.hasThermostat())
        checkChoice(reasons, "tcoupl", p.tcoupl, {Tcoupl::No, Tcoupl::VRescale, Tcoupl::NoseHoover, Tcoupl::Berendsen});
    if (p.hasBarostat()) {
        checkChoice(reasons, "pcoupl", p.pcoupl,
                    {Pcoupl::No, Pcoupl::CRescale, Pcoupl::ParrinelloRahman, Pcoupl::Berendsen});
        checkChoice(
            reasons, "pcoupltype", p.pcouplType,
            {PcouplType::Isotropic, PcouplType::SemiIsotropic, PcouplType::Anisotropic, PcouplType::SurfaceTension});
        if (p.pcoupl == Pcoupl::CRescale && p.pcouplType == PcouplType::Anisotropic)
            reasons.emplace_back("pcoupltype = anisotropic with pcoupl = c-rescale (use parrinello-rahman)");
    }
    if (p.hasChains() && p.noseHooverChainLength > longestChain)
        reasons.push_back(
            fmt::format("nh-chain-length = {} (supported: up to {})", p.noseHooverChainLength, longestChain));
    constexpr unsigned longRangeForces = 1;
    if (p.mtsFactor != 1 && (p.mtsForces != longRangeForces || p.integrator != Integrator::Md))
        reasons.emplace_back("mts-level2-forces other than longrange-nonbonded, or with an integrator other than md");
}

void checkNonbonded(Reasons& reasons, const Parameters& p) {
    using namespace mdp;
    checkChoice(reasons, "pbc", p.pbc, {Pbc::Xyz, Pbc::Xy});
    if (p.walls.count != (p.pbc == Pbc::Xy ? 2 : 0))
        reasons.push_back(fmt::format("nwall = {} with pbc = {} (supported: 2 with xy)", p.walls.count, nameOf(p.pbc)));
    if (p.walls.count > 0) {
        checkChoice(reasons, "wall-type", p.walls.type, {WallType::NineThree, WallType::TenFour, WallType::TwelveSix});
        const auto tilts = [](const DMat3& rates) { return rates.z.x != 0 || rates.z.y != 0; };
        if ((p.hasBarostat() && tilts(p.compressibility)) || (p.deforms() && tilts(p.deform)))
            reasons.emplace_back("walls with a compressibility or deform that tilts the box (set the last two to 0)");
    }
    checkChoice(reasons, "cutoff-scheme", p.cutoffScheme, {CutoffScheme::Verlet});
    checkChoice(reasons, "coulombtype", p.coulombType,
                {CoulombType::Pme, CoulombType::ReactionField, CoulombType::ReactionFieldZero, CoulombType::Cutoff});
    checkChoice(reasons, "coulomb-modifier", p.coulombModifier, {Modifier::PotentialShift, Modifier::None});
    checkChoice(reasons, "vdwtype", p.vdwType, {VdwType::Cutoff, VdwType::Pme});
    if (p.usesLjPme()) {
        checkChoice(reasons, "vdw-modifier", p.vdwModifier, {Modifier::PotentialShift, Modifier::None});
        if (p.ljPmeLorentzBerthelot)
            reasons.emplace_back("lj-pme-comb-rule = lorentz-berthelot (supported: geometric)");
    } else {
        checkChoice(reasons, "vdw-modifier", p.vdwModifier,
                    {Modifier::PotentialShift, Modifier::ForceSwitch, Modifier::PotentialSwitch, Modifier::None});
    }
    if (p.rvdw > p.rcoulomb) reasons.push_back(fmt::format("rvdw = {:g}, above rcoulomb = {:g}", p.rvdw, p.rcoulomb));
    if ((p.usesCoulombPme() || p.usesLjPme()) && (p.pmeOrder < lowestPmeOrder || p.pmeOrder > highestPmeOrder))
        reasons.push_back(
            fmt::format("pme-order = {} (supported: {} to {})", p.pmeOrder, lowestPmeOrder, highestPmeOrder));
    if (p.usesCoulombPme() && p.epsilonSurface != 0)
        reasons.push_back(fmt::format("epsilon-surface = {:g} (supported: 0)", p.epsilonSurface));
}

/// Returns what a user would call an unsupported function type.
std::string_view topologyName(Function function) {
    return function == Function::OrientationRestraint ? "orire, [ orientation_restraints ]" : "polarisation";
}

void checkTopology(Reasons& reasons, const Topology& top) {
    for (int id = 0; id < functionCount; ++id) {
        const auto function = static_cast<Function>(id);
        if (!info(function).supported && top.uses(function))
            reasons.push_back(fmt::format("{} (the energy term \"{}\")", topologyName(function), info(function).name));
    }
    if (!top.sets.empty() && top.sets[0].function == Function::Buckingham)
        reasons.emplace_back("nbfunc = 2 in [ defaults ], the Buckingham potential");
    if (top.repulsionPower != 12)
        reasons.push_back(fmt::format("a repulsion power of {:g} in [ defaults ] (supported: 12)", top.repulsionPower));
    if (top.hasQuantumRegion) reasons.emplace_back("qmmm-grps");
    const bool hasShells = std::ranges::any_of(top.blocks, [&](const MoleculeBlock& block) {
        return block.count > 0 &&
               std::ranges::count(top.moleculeTypes[block.type].atoms, ParticleType::Shell, &Atom::particle) > 0;
    });
    if (hasShells) reasons.emplace_back("shell particles (ptype S in [ atomtypes ])");
    bool flexible = false;
    for (const Function function : {Function::Constraint, Function::UnconnectedConstraint})
        top.forEachInteraction(function,
                               [&](const Interaction& c) { flexible = flexible || top.sets[c.set].values[0] == 0; });
    if (flexible) reasons.emplace_back("flexible constraints (length 0 in [ constraints ])");
}

void checkFreeEnergy(Reasons& reasons, const RunInput& input) {
    const FreeEnergy& fe = *input.parameters.freeEnergy;
    if (fe.histogramSize > 0 && !fe.separateFile)
        reasons.push_back(fmt::format("dh-hist-size = {} (supported: 0)", fe.histogramSize));
    if (fe.scAlpha != 0 && fe.scRPower != 6)
        reasons.push_back(fmt::format("sc-r-power = {:g} (supported: 6)", fe.scRPower));
    for (const Function function : {Function::RestrictedAngle, Function::RestrictedDihedral, Function::BendingTorsion})
        if (input.topology.perturbs(function))
            reasons.push_back(fmt::format("a state B for the energy term \"{}\"", info(function).name));
    const auto perturbsTable = [](const ParameterSet& set) {
        return std::ranges::count(tabulatedFunctions, set.function) > 0 && set.values[0] != set.values[2];
    };
    if (std::ranges::any_of(input.topology.sets, perturbsTable))
        reasons.emplace_back("a state B for tabulated bonded terms");
}

void checkPull(Reasons& reasons, const Parameters& p) {
    const std::vector<PullCoordinate>& coordinates = p.pull->coordinates;
    if (std::ranges::count(coordinates, mdp::PullType::External, &PullCoordinate::type) > 0)
        reasons.emplace_back("pull-coord1-type = external-potential, or the same for another coordinate");
    if (std::ranges::any_of(coordinates, &PullCoordinate::isConstraint) &&
        (p.integrator == mdp::Integrator::MdVv || !p.isDynamics()))
        reasons.emplace_back("pull constraints with integrator = md-vv or a minimiser (use an umbrella, or md or sd)");
}

template <class Require> void requireSaneEwald(const RunInput& input, Require require) {
    const Parameters& p = input.parameters;
    require(!p.usesCoulombPme() || (p.ewaldRtol > 0 && p.ewaldRtol < 1), "ewald-rtol");
    require(!p.usesLjPme() || (p.ewaldRtolLj > 0 && p.ewaldRtolLj < 1), "ewald-rtol-lj");
    if (p.usesCoulombPme() || p.usesLjPme()) {
        const DVec3 n = p.fourierSize.as<double>();
        constexpr double finestSpacing = 0.005; // nm
        const bool isAbsurd = n.x * finestSpacing > norm(input.box.x) || n.y * finestSpacing > norm(input.box.y) ||
                              n.z * finestSpacing > norm(input.cell().z);
        require(std::min({n.x, n.y, n.z}) >= p.pmeOrder && n.x * n.y * n.z < 2e9 && !isAbsurd,
                "fourier-nx, -ny or -nz");
    }
}

/// Refuses values that grompp never writes, and that would make a run hang or divide by zero.
void requireSaneNumbers(const RunInput& input, std::string_view fileName) {
    const Parameters& p = input.parameters;
    const auto require = [&](bool holds, std::string_view what) {
        if (!holds) throw Error("{} has an impossible {}. Make the file again with gmx grompp.", fileName, what);
    };
    const auto isFinite = [](Vec3 v) { return std::isfinite(norm2(v)); };
    constexpr int mostAtoms = 178'000'000; // a .trr counts the bytes of their positions in 31 bits
    if (input.topology.atomCount > mostAtoms)
        throw Error("{} has {} atoms, and mdmini takes {} at most. Run it with gmx mdrun.", fileName,
                    input.topology.atomCount, mostAtoms);
    require(input.topology.atomCount > 0, "atom count");
    require(!p.isDynamics() || (p.dt > 0 && std::isfinite(p.dt)), "dt");
    require(p.nsteps < mostSteps && p.initStep > -mostSteps && p.initStep < mostSteps, "nsteps or init-step");
    require(p.pbc == mdp::Pbc::Xyz || (p.cellStretch() >= 2 && p.energyGroupCount > 2),
            "wall-ewald-zfac or energy group");
    require(isBox(input.cell()), "box");
    if (p.pbc == mdp::Pbc::Xy && (input.box.z.x != 0 || input.box.z.y != 0))
        throw Error("{} has walls, but its third box vector is tilted. Set an upright box with gmx editconf, and rerun "
                    "gmx grompp.",
                    fileName);
    require(p.rlist < trace(input.box), "rlist");
    require(p.rvdw > 0 && p.rcoulomb > 0, "rvdw or rcoulomb");
    require(!p.hasThermostat() || p.nsttcouple > 0, "nsttcouple");
    require(p.mtsFactor > 0, "mts-level2-factor");
    require(std::isfinite(norm2(p.deform.x) + norm2(p.deform.y) + norm2(p.deform.z)) && p.deform.x.y == 0 &&
                p.deform.x.z == 0 && p.deform.y.z == 0,
            "deform");
    require(!p.hasBarostat() || (p.nstpcouple > 0 && p.tauP > 0), "nstpcouple or tau-p");
    requireSaneEwald(input, require);
    if (const std::optional<FreeEnergy>& fe = p.freeEnergy) {
        require(!fe->namesState() || fe->allStates().contains(fe->state), "init-lambda-state");
        require(std::isfinite(fe->initLambda + fe->deltaLambda), "init-lambda or delta-lambda");
        require(fe->scAlpha == 0 || fe->scPower == 1 || fe->scPower == 2, "sc-power");
    }
    require(std::ranges::all_of(input.x, isFinite) && std::ranges::all_of(input.v, isFinite), "coordinate or velocity");

    if (!(longestCutoff(input.cell()) >= p.cutoff()))
        throw Error(
            "{}: the box allows a cut-off of {:.3f} nm at most, but the run asks for {:g} nm, so an atom would meet "
            "two images of another. Enlarge the box (gmx editconf -d), solvate again and rerun gmx grompp.",
            fileName, longestCutoff(input.cell()), p.cutoff());
}

} // namespace

std::vector<std::string> unsupportedFeatures(const RunInput& input) {
    Reasons reasons = input.parameters.otherMethods;
    checkDynamics(reasons, input.parameters);
    checkNonbonded(reasons, input.parameters);
    checkTopology(reasons, input.topology);
    constexpr int firstVersionWithFlow = 130;
    if (input.parameters.deforms() && input.formatVersion < firstVersionWithFlow)
        reasons.emplace_back("deform from before GROMACS 2024, which scaled the positions (use a newer grompp)");
    if (input.parameters.pull) checkPull(reasons, input.parameters);
    if (input.parameters.freeEnergy) checkFreeEnergy(reasons, input);
    return reasons;
}

void requireSupported(const RunInput& input, std::string_view fileName) {
    const Reasons reasons = unsupportedFeatures(input);
    if (!reasons.empty())
        throw Error("{} asks for physics that mdmini does not have:\n  - {}\n"
                    "Change these settings and rerun gmx grompp, or run this input with the mdrun of the GROMACS that "
                    "made it ({}).",
                    fileName, fmt::join(reasons, "\n  - "), input.writer);
    requireSaneNumbers(input, fileName);
}

} // namespace mdmini
