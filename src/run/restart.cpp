#include "run/restart.h"

#include "input/option_names.h"
#include "physics/box.h"

namespace mdmini {
namespace {

namespace fs = std::filesystem;

void requireFit(const Checkpoint& checkpoint, const Options& options, const RunInput& input) {
    const Parameters& p = input.parameters;
    const State& state = checkpoint.state;
    const std::string name = options.checkpoints.input->string(), tpr = options.files.input.string();
    const auto requireSame = [&](std::size_t stored, std::size_t wanted, std::string_view what,
                                 std::string_view other) {
        if (stored != wanted)
            throw Error("{} has {} {}, but {} has {}. Name the checkpoint of this run, or leave out -cpi and {}.", name,
                        stored, what, tpr, wanted, other);
    };
    requireSame(state.x.size(), input.x.size(), "atoms", "start afresh");
    requireSame(state.baths.size(), p.temperatureGroups.size(), "temperature groups",
                "hand the state on with gmx grompp -t");
    if (checkpoint.integrator != p.integrator)
        throw Error("{} was written with another integrator than {} has: {}, not {}. Leave out -cpi, and hand the "
                    "state on with gmx grompp -t.",
                    name, tpr, mdp::nameOf(checkpoint.integrator), mdp::nameOf(p.integrator));

    const auto isSound = [&](const State& s) {
        return s.isFinite() && isBox(s.box) && longestCutoff(reduceTilt(p.cellOf(s.box))) >= p.cutoff() &&
               s.step <= state.step && s.step >= 0 && s.step < mostSteps;
    };
    if (!isSound(state) || (checkpoint.anchor && !isSound(*checkpoint.anchor)))
        throw Error("{} is damaged, or from a run that had blown up: its step, box or atoms are impossible. Continue "
                    "from an earlier checkpoint.",
                    name);
    if (state.step < p.initStep)
        throw Error("{} is at step {}, but {} starts at step {}. Name the checkpoint of this run, or leave out -cpi.",
                    name, state.step, tpr, p.initStep);
    if (!options.nsteps && p.nsteps >= 0 && state.step > p.initStep + p.nsteps)
        throw Error("{} is at step {}, past the end of {} at step {}. Extend the run with gmx convert-tpr -extend, or "
                    "give -nsteps.",
                    name, state.step, tpr, p.initStep + p.nsteps);
}

/// Checkpoints store an enumerated option as "choice" and its number, which means nothing to a user.
std::string readable(std::string_view option, const std::string& value) {
    constexpr std::string_view prefix = "choice ";
    if (!value.starts_with(prefix)) return value;
    const int number = std::atoi(&value[prefix.size()]);
    const std::map<std::string_view, std::string> names{
        {"tcoupl", mdp::nameOf(mdp::Tcoupl{number})},         {"pcoupl", mdp::nameOf(mdp::Pcoupl{number})},
        {"pcoupltype", mdp::nameOf(mdp::PcouplType{number})}, {"coulombtype", mdp::nameOf(mdp::CoulombType{number})},
        {"vdwtype", mdp::nameOf(mdp::VdwType{number})},       {"vdw-modifier", mdp::nameOf(mdp::Modifier{number})},
        {"DispCorr", mdp::nameOf(mdp::DispCorr{number})}};
    return names.contains(option) ? lowerCase(names.at(option)) : value;
}

void noteChanges(const Checkpoint& checkpoint, const RunInput& input, std::vector<std::string>& notes) {
    for (const auto& [option, now] : settingsOf(input))
        if (const auto before = checkpoint.settings.find(option);
            before != checkpoint.settings.end() && before->second != now)
            notes.push_back(fmt::format("Since the checkpoint, {} has changed from {} to {}.", option,
                                        readable(option, before->second), readable(option, now)));
    const double time = input.parameters.timeAt(checkpoint.state.step);
    if (std::abs(time - checkpoint.time) > input.parameters.dt / 2)
        notes.push_back(
            fmt::format("With this input's tinit and dt, the time jumps from {:g} to {:g} ps.", checkpoint.time, time));
}

} // namespace

bool isReadableCheckpoint(const Path& path) {
    try {
        parseCheckpoint(InputFile(path).bytes(), path.string());
        return true;
    } catch (const Error&) {
        return false;
    }
}

Checkpoint readCheckpoint(const Path& path) {
    try {
        return parseCheckpoint(InputFile(path).bytes(), path.string());
    } catch (const Error& error) {
        const Path previous = withSuffix(path, "_prev");
        if (!isReadableCheckpoint(previous)) throw;
        throw Error("{}\nThe checkpoint before it is still there: continue with -cpi {}.", error.what(),
                    previous.string());
    }
}

std::optional<Checkpoint> readRestart(const Options& options, const RunInput& input, std::vector<std::string>& notes) {
    const CheckpointOptions& asked = options.checkpoints;
    if (!asked.input) return {};
    if (options.files.rerun || !input.parameters.isDynamics()) {
        notes.emplace_back("-cpi has no effect: a minimisation or a rerun always starts at the beginning.");
        return {};
    }
    if (!fs::exists(*asked.input)) {
        if (asked.appends == true)
            throw Error("-append needs the checkpoint {}, which is not there. Leave out -append to start afresh.",
                        asked.input->string());
        notes.push_back(
            fmt::format("There is no checkpoint {}, so the run starts at the beginning.", asked.input->string()));
        return {};
    }
    Checkpoint checkpoint = readCheckpoint(*asked.input);
    requireFit(checkpoint, options, input);
    noteChanges(checkpoint, input, notes);
    if (!options.reproducible) checkpoint.anchor.reset();
    return checkpoint;
}

Settings settingsOf(const RunInput& input) {
    const Parameters& p = input.parameters;
    Settings settings;
    const auto add = [&](const char* option, std::vector<double> values) {
        settings[option] = fmt::format("{:g}", fmt::join(values, " "));
    };
    const auto addChoice = [&](const char* option, auto choice) {
        settings[option] = fmt::format("choice {}", static_cast<int>(choice));
    };
    for (const auto& [option, member] :
         {std::pair{"ref-t", &TemperatureGroup::refT}, {"tau-t", &TemperatureGroup::tauT}}) {
        std::vector<double> values;
        for (const TemperatureGroup& group : p.temperatureGroups) values.push_back(group.*member);
        add(option, values);
    }
    for (const auto& [option, value] :
         std::initializer_list<std::pair<const char*, double>>{{"dt", p.dt},
                                                               {"tau-p", p.tauP},
                                                               {"rcoulomb", p.rcoulomb},
                                                               {"rvdw", p.rvdw},
                                                               {"ewald-rtol", p.ewaldRtol},
                                                               {"epsilon-r", p.epsilonR},
                                                               {"nstxout", p.nstxout},
                                                               {"nstxout-compressed", p.nstxoutCompressed},
                                                               {"nstenergy", p.nstenergy}})
        add(option, {value});
    if (p.freeEnergy) {
        const Lambdas start = p.startLambdas();
        add("lambda", {start.values.begin(), start.values.end()});
    }
    add("ref-p", {p.refP.x.x, p.refP.y.y, p.refP.z.z});
    add("compressibility", {p.compressibility.x.x, p.compressibility.y.y, p.compressibility.z.z});
    addChoice("tcoupl", p.tcoupl);
    addChoice("pcoupl", p.pcoupl);
    addChoice("pcoupltype", p.pcouplType);
    addChoice("coulombtype", p.coulombType);
    addChoice("vdwtype", p.vdwType);
    addChoice("vdw-modifier", p.vdwModifier);
    addChoice("DispCorr", p.dispCorr);

    std::string forceField;
    const auto append = [&](const auto& value) {
        forceField.append(reinterpret_cast<const char*>(&value), sizeof(value));
    };
    for (const ParameterSet& set : input.topology.sets) append(set.values);
    for (const MoleculeType& molecule : input.topology.moleculeTypes)
        for (const Atom& atom : molecule.atoms) append(std::array{atom.mass, atom.charge});
    const Md5 digest = md5Of(forceField);
    settings["the checksum of the force field"] =
        fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + 4, ""));
    return settings;
}

Path withSuffix(const Path& path, std::string_view suffix) {
    return path.parent_path() / fmt::format("{}{}{}", path.stem().string(), suffix, path.extension().string());
}

} // namespace mdmini
