#include "cli/options.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <map>
#include <sstream>

#include "system/error.h"

namespace mdmini {
namespace {

using Path = std::filesystem::path;

struct Flag {
    std::string_view name;
    std::string_view value; // empty for a switch, which also takes the prefix "no"
    std::string_view help;
};

constexpr std::array flags{
    Flag{"s", "FILE", "run input from gmx grompp (topol.tpr)"},
    Flag{"deffnm", "NAME", "name for every file that no flag names, the input included"},
    Flag{"o", "FILE", "full-precision trajectory (traj.trr)"},
    Flag{"x", "FILE", "compressed trajectory (traj_comp.xtc)"},
    Flag{"c", "FILE", "final structure (confout.gro)"},
    Flag{"e", "FILE", "energies (ener.edr)"},
    Flag{"g", "FILE", "log (md.log)"},
    Flag{"rerun", "FILE", "compute the energies of a .trr, .xtc or .gro instead of simulating"},
    Flag{"nsteps", "N", "steps to run; -1 is without end, -2 as the input says"},
    Flag{"nb", "auto|cpu|gpu", "where the whole step runs (auto)"},
    Flag{"gpu_id", "IDS", "GPUs to use, such as 0, 01 or 0,1; without a launcher, one rank for each"},
    Flag{"ntmpi", "N", "start this many ranks, with no need for mpirun"},
    Flag{"dd", "X Y Z", "the grid of domains (the one with the smallest halo)"},
    Flag{"npme", "N", "1 gives the mesh a rank of its own (0: all ranks share it)"},
    Flag{"dlb", "auto|yes|no", "move the domains' boundaries to even out the load (auto, which is yes)"},
    Flag{"transport", "PATH", "between GPUs: auto, peer, cuda-mpi or staged (auto)"},
    Flag{"ntomp", "N", "CPU threads of each rank (OMP_NUM_THREADS, or its share of the cores)"},
    Flag{"nstlist", "N", "steps between pair searches (the cheapest)"},
    Flag{"tunepme", "", "on a GPU, take a finer mesh if it is quicker (yes)"},
    Flag{"resetstep", "N", "restart the timers after N steps"},
    Flag{"resethway", "", "restart the timers half-way"},
    Flag{"confout", "", "write the final structure (yes)"},
    Flag{"v", "", "show the step, the speed and the time left"},
    Flag{"h", "", "print this help"},
    Flag{"version", "", "print the version and how it was built"},
};

const Flag* findFlag(std::string_view name) {
    const auto* found = std::ranges::find(flags, name, &Flag::name);
    return found == flags.end() ? nullptr : found;
}

/// As opposed to a value, such as a negative number.
bool looksLikeFlag(std::string_view word) {
    return word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

/// The flags that were given, with their values as text.
class Given {
public:
    explicit Given(std::span<const std::string> words) {
        for (auto word = words.begin(); word != words.end();) {
            if (!looksLikeFlag(*word))
                throw Error("\"{}\" belongs to no flag. The run input goes after -s; see mdmini -h.", *word);
            const std::string_view name = std::string_view(*word).substr(word->starts_with("--") ? 2 : 1);
            ++word;
            std::optional<std::string> value;
            for (int left = name == "dd" ? 3 : 1; left > 0 && word != words.end() && !looksLikeFlag(*word); --left)
                value = value ? *value + ' ' + *word++ : *word++;
            add(name == "help" ? "h" : name, value);
        }
    }

    std::optional<std::string> text(std::string_view name) const {
        const auto found = values_.find(name);
        return found == values_.end() ? std::nullopt : std::optional(found->second);
    }

    bool isOn(std::string_view name, bool otherwise = false) const {
        const std::string value = text(name).value_or(otherwise ? "yes" : "no");
        if (value == "yes" || value == "true" || value == "1") return true;
        if (value == "no" || value == "false" || value == "0") return false;
        throw Error("-{} takes yes or no, not \"{}\".", name, value);
    }

    template <class Number>
    std::optional<Number> number(std::string_view name, Number least,
                                 Number most = std::numeric_limits<Number>::max() / 2) const {
        const auto value = text(name);
        if (!value) return {};
        Number parsed = 0;
        const char* last = value->data() + value->size();
        const auto [end, failure] = std::from_chars(value->data(), last, parsed);
        if (failure != std::errc{} || end != last || parsed < least || parsed > most)
            throw Error("-{} takes a whole number from {} to {}, not \"{}\".", name, least, most, *value);
        return parsed;
    }

    /// The flag's value, else -deffnm's, else the default; with the default's extension if it lacks that.
    Path file(std::string_view name, const Path& usual) const {
        const std::string extension = usual.extension().string(), value = text(name).value_or("");
        if (value.empty()) return text("deffnm").value_or(usual.stem().string()) + extension;
        if (value.ends_with(extension)) return value;
        for (const std::string_view other : {".pdb", ".g96", ".brk", ".ent", ".esp", ".tng", ".cpt"})
            if (value.ends_with(other))
                throw Error("-{} {}: mdmini uses only {} here. Convert the file with GROMACS's tools.", name, value,
                            extension);
        return value + extension;
    }

private:
    void add(std::string_view name, const std::optional<std::string>& value) {
        const Flag* flag = findFlag(name);
        const bool negated = flag == nullptr && name.starts_with("no");
        if (negated) flag = findFlag(name.substr(2));
        if (flag == nullptr || (negated && !flag->value.empty()))
            throw Error("Unknown flag -{}. mdmini -h lists the flags.", name);
        if (negated && value) throw Error("-{} takes no value, but \"{}\" follows it.", name, *value);
        // As in GROMACS, a file flag on its own means the default name.
        const bool needsValue = !flag->value.empty() && (flag->value != "FILE" || name == "rerun");
        if (needsValue && !value) throw Error("-{} needs a value: {}.", name, flag->value);
        if (!values_.emplace(flag->name, value.value_or(flag->value.empty() ? (negated ? "no" : "yes") : "")).second)
            throw Error("-{} is given twice. Keep one.", flag->name);
    }

    std::map<std::string_view, std::string> values_;
};

/// The value may be shortened. The first choice is the default.
template <class T>
T parseChoice(const Given& given, std::string_view flag,
              std::initializer_list<std::pair<std::string_view, T>> choices) {
    const std::optional<std::string> text = given.text(flag);
    std::vector<std::string_view> names;
    for (const auto& [name, choice] : choices) {
        if (!text || (!text->empty() && name.starts_with(*text))) return choice;
        names.push_back(name);
    }
    throw Error("-{} takes {} or {}, not \"{}\".", flag, fmt::join(names.begin(), names.end() - 1, ", "), names.back(),
                *text);
}

std::optional<IVec3> parseGrid(const std::string& text) {
    constexpr int most = 1024;
    IVec3 grid{};
    std::istringstream words(text);
    const bool read = static_cast<bool>(words >> grid.x >> grid.y >> grid.z) && words.eof();
    if (read && grid == IVec3{}) return {};
    if (!read || std::min({grid.x, grid.y, grid.z}) < 1 || std::max({grid.x, grid.y, grid.z}) > most)
        throw Error("-dd takes three numbers of domains, such as 2 2 1, not \"{}\".", text);
    return grid;
}

DomainOptions parseDomains(const Given& given) {
    return {.grid = parseGrid(given.text("dd").value_or("0 0 0")),
            .dedicatedMeshRank = given.number("npme", -1, 1).value_or(0) == 1,
            .balances = parseChoice<bool>(given, "dlb", {{"auto", true}, {"yes", true}, {"no", false}}),
            .transport = parseChoice<Transport>(given, "transport",
                                                {{"auto", Transport::Auto},
                                                 {"peer", Transport::Peer},
                                                 {"cuda-mpi", Transport::CudaMpi},
                                                 {"staged", Transport::Staged}})};
}

Path findTrajectory(const std::string& name) {
    constexpr std::array extensions{".xtc", ".trr", ".gro"};
    for (const char* extension : extensions)
        if (name.ends_with(extension)) return name;
    for (const char* extension : extensions)
        if (std::filesystem::exists(name + extension)) return name + extension;
    throw Error("-rerun {}: that is no .xtc, .trr or .gro file. Convert it with gmx trjconv.", name);
}

} // namespace

Options parseOptions(std::span<const std::string> arguments) {
    const Given given(arguments.subspan(1));
    Options options;
    options.files = {given.file("s", "topol.tpr"),
                     given.file("g", "md.log"),
                     given.file("e", "ener.edr"),
                     given.file("o", "traj.trr"),
                     given.file("x", "traj_comp.xtc"),
                     given.file("c", "confout.gro"),
                     {}};
    if (const auto name = given.text("rerun")) options.files.rerun = findTrajectory(*name);
    if (const auto steps = given.number<std::int64_t>("nsteps", -2); steps != -2) options.nsteps = steps;
    if (const auto step = given.number<std::int64_t>("resetstep", -1); step != -1) options.resetStep = step;
    options.processor = parseChoice<Processor>(
        given, "nb", {{"auto", Processor::Auto}, {"cpu", Processor::Cpu}, {"gpu", Processor::Gpu}});
    options.ranks = given.number("ntmpi", 0, 1024).value_or(0);
    options.domains = parseDomains(given);
    if (const auto ids = given.text("gpu_id"); ids && !ids->empty()) options.gpuIds = parseGpuIds(*ids);
    if (options.processor == Processor::Cpu && !options.gpuIds.empty())
        throw Error("-gpu_id asks for a GPU, and -nb cpu for none. Keep one of them.");
    options.threads = given.number("ntomp", 0, 1024).value_or(0);
    options.nstlist = given.number("nstlist", 0, 100000).value_or(0);
    options.tunePme = given.isOn("tunepme", true);
    options.resetHalfway = given.isOn("resethway");
    options.writeStructure = given.isOn("confout", true);
    options.verbose = given.isOn("v");
    options.help = given.isOn("h");
    options.version = given.isOn("version");
    options.arguments.assign(arguments.begin(), arguments.end());
    return options;
}

std::string helpText() {
    std::string text =
        "mdmini runs a GROMACS .tpr file, as gmx mdrun does.\n\nUsage: mdmini -s system.tpr -deffnm out [flags]\n\n";
    for (const Flag& flag : flags) {
        const bool usuallyOn = flag.help.ends_with("(yes)");
        text += fmt::format("  {:<18} {}\n", fmt::format("-{}{} {}", usuallyOn ? "[no]" : "", flag.name, flag.value),
                            flag.help);
    }
    return text;
}

} // namespace mdmini
