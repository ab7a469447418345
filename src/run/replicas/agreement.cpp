#include "run/replicas/agreement.h"

#include "run/restart.h"

namespace mdmini {
namespace {

void requireOneTemperature(const Parameters& p) {
    if (!p.isDynamics()) throw Error("Replica exchange needs dynamics, and this is a minimisation. Leave out -replex.");
    if (p.growsLambda())
        throw Error("Replica exchange needs a fixed lambda in each member. Set delta-lambda = 0 and rerun gmx grompp.");
    if (p.isDriven() || p.holdsSurfaceTension() || (p.disre.tau > 0))
        throw Error("The criterion of replica exchange does not hold with accelerations, deform, a surface tension or "
                    "disre-tau. Leave those out and rerun gmx grompp, or leave out -replex.");
    if (p.integrator != mdp::Integrator::Sd && (!p.hasThermostat() || p.tcoupl == mdp::Tcoupl::Berendsen))
        throw Error("Replica exchange needs a thermostat that gives the canonical ensemble. Set tcoupl = v-rescale and "
                    "rerun gmx grompp.");
    for (const TemperatureGroup& group : p.temperatureGroups)
        if (group.annealing != mdp::Annealing::No || group.refT <= 0 || group.refT != p.temperatureGroups[0].refT)
            throw Error("Replica exchange needs one constant temperature in each member. Give all tc-grps the same "
                        "ref-t above 0 and no annealing, and rerun gmx grompp.");
}

/// Fingerprints are hashes of what the members must have in common, by its name.
class Fingerprints {
public:
    template <class... T> void add(const std::string& name, const T&... values) { (append(bytes_[name], values), ...); }

    void requireEqual(const std::vector<Path>& directories, Ranks& all) const {
        for (const auto& [name, bytes] : bytes_) {
            const std::vector<std::size_t> hashes =
                gatherMembers(all, static_cast<int>(directories.size()), std::hash<std::string>{}(bytes));
            if (const auto last = std::ranges::adjacent_find(hashes, std::not_equal_to{}); last != hashes.end())
                throw CommonError("{} and {} differ in {}, so they cannot exchange replicas. Make all run inputs from "
                                  "the same topology, restraint positions and .mdp file, with only ref-t, ref-p and "
                                  "init-lambda-state changed; gmx check -s1 -s2 compares two.",
                                  directories[0].string(), directories[last - hashes.begin() + 1].string(), name);
        }
    }

private:
    template <class T> static void append(std::string& bytes, const T& value) {
        if constexpr (std::ranges::range<T>)
            for (const auto& element : value) append(bytes, element);
        else bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
    }

    std::map<std::string, std::string> bytes_;
};

Fingerprints fingerprintsOf(const Parameters& p) {
    Fingerprints prints;
    prints.add("integrator", p.integrator);
    prints.add("dt", p.dt);
    prints.add("init-step", p.initStep);
    prints.add("tcoupl", p.tcoupl);
    prints.add("pcoupl", p.pcoupl);
    prints.add("pcoupltype", p.hasBarostat() ? p.pcouplType : mdp::PcouplType{});
    prints.add("tc-grps", p.temperatureGroups.size());
    prints.add("coulombtype", p.coulombType);
    prints.add("coulomb-modifier", p.coulombModifier);
    prints.add("rcoulomb", p.rcoulomb);
    prints.add("epsilon-r or epsilon-rf", p.epsilonR, p.epsilonRf);
    prints.add("ewald-rtol, ewald-geometry or pme-order", p.ewaldRtol, p.ewaldRtolLj, p.slabGeometry, p.pmeOrder);
    prints.add("vdwtype", p.vdwType);
    prints.add("vdw-modifier", p.vdwModifier);
    prints.add("rvdw or rvdw-switch", p.rvdw, p.rvdwSwitch);
    prints.add("DispCorr", p.dispCorr);
    prints.add("freezedim", p.freezeDims);
    prints.add("the electric field", p.field);
    prints.add("disre-fc", p.disre.forceConstant);
    const Walls& walls = p.walls;
    prints.add("their walls", walls.count, walls.type, walls.linearBelow, walls.atomTypes, walls.densities,
               p.cellStretch());
    const Pull pull = p.pull.value_or(Pull{});
    const std::string pulling = "their pull groups or coordinates";
    prints.add(pulling, pull.expressions, pull.cylinderRadius);
    for (const PullGroup& group : pull.groups) prints.add(pulling, group.atoms, group.weights);
    for (const PullCoordinate& c : pull.coordinates)
        prints.add(pulling, c.type, c.geometry, c.groups, c.axes, c.origin, c.direction, c.init, c.rate, c.k);
    const FreeEnergy fe = p.freeEnergy.value_or(FreeEnergy{});
    prints.add("free-energy, init-lambda or the tables of lambdas", p.freeEnergy.has_value(), fe.initLambda, fe.states);
    prints.add("the soft core's settings", fe.softCore, fe.scAlpha, fe.scSigma, fe.scPower, fe.scCoulomb, fe.gapsysLj,
               fe.gapsysCoulomb, fe.gapsysSigma);
    return prints;
}

Fingerprints fingerprintsOf(const RunInput& input) {
    const Topology& top = input.topology;
    Fingerprints prints;
    prints.add("the force field's parameters", top.fudgeQq, top.cmaps);
    for (const ParameterSet& set : top.sets) prints.add("the force field's parameters", set.function, set.values);
    prints.add("their bonded terms or exclusions", top.intermolecular);
    prints.add("their restraint positions", input.parameters.refcoordScaling, input.parameters.posresCom);
    prints.add("their masses, charges or atom types");
    for (const MoleculeBlock& block : top.blocks) {
        const MoleculeType& molecule = top.moleculeTypes[block.type];
        for (const Atom& atom : molecule.atoms)
            for (const AtomState& state : Ends<AtomState>{atom, atom.stateB.value_or(atom)})
                prints.add("their masses, charges or atom types", block.count, state.mass, state.charge, state.type);
        prints.add("their bonded terms or exclusions", molecule.lists, molecule.exclusions);
        prints.add("their restraint positions", block.restraintPositions);
    }
    for (const GroupKind kind : {GroupKind::Temperature, GroupKind::Freeze})
        prints.add("the atoms of tc-grps or freezegrps", top.groups(kind).ofAtom);
    return prints;
}

constexpr std::int64_t noCheckpoint = -1;

struct Saved {
    std::int64_t step = noCheckpoint;
    std::optional<std::int64_t> before; // the step that the member can go back to
};

Saved findSaved(const Path& path) {
    if (!std::filesystem::exists(path)) return {};
    const Checkpoint last = readCheckpoint(path);
    Saved saved{last.state.step, {}};
    if (const Path previous = withSuffix(path, "_prev"); isReadableCheckpoint(previous))
        saved.before = readCheckpoint(previous).state.step;
    else if (last.part == 1 && last.state.terms.contains(exchangeHistoryName) && !std::filesystem::exists(previous))
        saved.before = noCheckpoint;
    return saved;
}

} // namespace

void requireExchangeable(const Job& job, Ranks& all) {
    const Parameters& p = job.input.parameters;
    const std::vector<Path>& directories = job.options.directories;
    requireOneTemperature(p);
    Fingerprints size;
    size.add("the number of atoms", job.input.topology.atomCount);
    size.add("nsteps", job.options.nsteps.value_or(p.nsteps));
    for (const Fingerprints& prints : {size, fingerprintsOf(p), fingerprintsOf(job.input)})
        prints.requireEqual(directories, all);

    const auto count = static_cast<int>(directories.size());
    const std::vector<double> kelvins = gatherMembers(all, count, p.temperatureGroups[0].refT);
    const std::vector<int> states = gatherMembers(all, count, p.freeEnergy ? p.freeEnergy->state : 0);
    if (std::ranges::count(states, states.front()) < count) {
        const auto last = std::ranges::adjacent_find(states, std::greater_equal{});
        if (last == states.end() || std::ranges::count(kelvins, kelvins.front()) < count) return;
        throw CommonError("Replica exchange needs lambda states that rise from each directory to the next, but {} has "
                          "state {} and {} has state {}. List them in the order of init-lambda-state; a shell puts "
                          "run10 before run2.",
                          directories[last - states.begin()].string(), last[0],
                          directories[last - states.begin() + 1].string(), last[1]);
    }
    if (const auto last = std::ranges::adjacent_find(kelvins, std::greater_equal{}); last != kelvins.end())
        throw CommonError("Replica exchange needs temperatures that rise from each directory to the next, but {} has "
                          "{:g} K and {} has {:g} K. Give each its own ref-t, and list them in that order; a shell "
                          "puts run10 before run2.",
                          directories[last - kelvins.begin()].string(), last[0],
                          directories[last - kelvins.begin() + 1].string(), last[1]);
}

void matchCheckpoints(Job& job, const Ranks& own, Ranks& all) {
    const Options& options = job.options;
    if (!options.checkpoints.input) return;
    const Path& path = *options.checkpoints.input;
    if (own.isRoot()) requireUnused(options.files.log);
    const Saved saved = own.isRoot() ? findSaved(path) : Saved{};
    const std::vector<Saved> members = gatherMembers(all, static_cast<int>(options.directories.size()), saved);
    const std::int64_t common = std::ranges::min(members, {}, &Saved::step).step;
    if (std::ranges::any_of(members, [&](const Saved& s) { return s.step != common && s.before != common; })) {
        std::string list;
        for (std::size_t k = 0; k < members.size(); ++k)
            list += fmt::format("\n  {}: {}", options.directories[k].string(),
                                members[k].step == noCheckpoint ? "none" : fmt::format("step {}", members[k].step));
        throw CommonError("The replicas must continue from the same step, but their checkpoints are:{}\nName a "
                          "checkpoint that all have, or leave out -cpi and hand each state on with gmx grompp -t.",
                          list);
    }
    // The later checkpoint must go, since a second kill could leave it looking like one of the new part's.
    if (own.isRoot() && saved.step != common) {
        if (common != noCheckpoint) Replacer{options.files.log}.copy(path, withSuffix(path, "_prev"));
        else std::filesystem::rename(path, withSuffix(path, "_unmatched"));
        job.notes.push_back(
            fmt::format("Not all replicas had written the checkpoint of step {}, so this one goes back {}.", saved.step,
                        common == noCheckpoint ? "to the start" : "to the one before"));
    }
    all.barrier();
}

} // namespace mdmini
