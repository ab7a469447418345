#include "app/flags.h"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"

namespace mdmini {
namespace {

constexpr Flag unused(std::string_view name, std::string_view value, std::string_view why) {
    return {name, value, why, Treatment::Unused};
}
constexpr Flag refused(std::string_view name, std::string_view value, std::string_view method) {
    return {name, value, method, Treatment::Refused};
}

constexpr std::string_view ownDomains = "mdmini lays out and checks its domains and halos by itself";
constexpr std::string_view noSuchMethod = "it belongs to a method that mdmini does not have";

constexpr std::array flags{
    Flag{"s", "FILE", "run input from gmx grompp (topol.tpr)"},
    Flag{"deffnm", "NAME", "name for every file that no flag names, the input included"},
    Flag{"o", "FILE", "full-precision trajectory (traj.trr)"},
    Flag{"x", "FILE", "compressed trajectory (traj_comp.xtc)"},
    Flag{"c", "FILE", "final structure: .gro, .pdb or .g96 (confout.gro)"},
    Flag{"e", "FILE", "energies (ener.edr)"},
    Flag{"g", "FILE", "log (md.log)"},
    Flag{"dhdl", "FILE", "derivatives and foreign energies of a free-energy run (dhdl.xvg)"},
    Flag{"px", "FILE", "values of the pull coordinates (pullx.xvg)"},
    Flag{"pf", "FILE", "forces along them (pullf.xvg)"},
    Flag{"field", "FILE", "write the electric field of every step"},
    Flag{"tableb", "FILES", "tables of tabulated bonds, angles and dihedrals, such as table_b0.xvg"},
    Flag{"plumed", "FILE", "bias or analyse the run with the PLUMED that PLUMED_KERNEL names (plumed.dat)"},
    Flag{"confout", "", "write the final structure and checkpoint (yes)"},
    Flag{"backup", "", "keep files that are in the way, as #name.N# (yes)"},
    Flag{"rerun", "TRAJECTORY", "compute the energies of a .trr, .xtc, .gro, .pdb, .g96 or .cpt"},
    Flag{"nsteps", "N", "steps to run; -1 is without end, -2 as the input says"},
    Flag{"maxh", "HOURS", "stop with a checkpoint after 99 % of this time"},
    Flag{"cpi", "FILE", "continue from this checkpoint, if it is there (state.cpt)"},
    Flag{"cpo", "FILE", "checkpoint to write (state.cpt)"},
    Flag{"cpt", "MINUTES", "between checkpoints; -1 writes none (15)"},
    Flag{"cpnum", "", "keep every checkpoint, named by its step"},
    Flag{"append", "", "continue in the same files, not in new ones named by their part (yes)"},
    Flag{"reprod", "", "give the same bytes in every run, and across restarts"},
    Flag{"multidir", "DIRECTORIES", "run a simulation in each, side by side; file names count from there"},
    Flag{"replex", "N", "with -multidir, try to exchange replicas in temperature or lambda every N steps"},
    Flag{"nex", "N", "try N random pairs each time (0: neighbours)"},
    Flag{"reseed", "N", "the seed of the exchanges (-1: the checkpoint's, or the first member's ld-seed)"},

    Flag{"nb", "auto|cpu|gpu", "where the whole step runs (auto)"},
    Flag{"pme", "auto|cpu|gpu", "gpu demands a GPU; every part runs where -nb does"},
    Flag{"pmefft", "auto|cpu|gpu", "the same"},
    Flag{"bonded", "auto|cpu|gpu", "the same"},
    Flag{"update", "auto|cpu|gpu", "the same"},
    Flag{"gpu_id", "IDS", "GPUs to use, such as 0, 01 or 0,1; without a launcher, one rank for each"},
    Flag{"gputasks", "IDS", "the GPU of each rank on a node, such as 0011"},
    Flag{"ntmpi", "N", "run this many ranks as threads, with no need for mpirun"},
    Flag{"nt", "N", "CPU threads of all ranks together"},
    Flag{"ntomp", "N", "CPU threads of each rank (OMP_NUM_THREADS, or its share of the cores)"},
    Flag{"pin", "auto|on|inherit|off", "pin threads, always inside the inherited CPU mask (auto)"},
    Flag{"pinoffset", "N", "the first CPU to pin to, counted among the allowed ones"},
    Flag{"pinstride", "N", "the distance between pinned threads (0: one to a core)"},
    Flag{"nice", "N", "the priority of the process"},
    Flag{"dd", "X Y Z", "the grid of domains (the one with the smallest halo)"},
    Flag{"npme", "N", "1 gives the mesh a rank of its own (0: all ranks share it)"},
    Flag{"dlb", "auto|yes|no", "move the domains' boundaries to even out the load (auto, which is yes)"},
    Flag{"transport", "PATH", "between GPUs: auto, peer, nccl, cuda-mpi or staged (auto)"},
    Flag{"gpuwait", "auto|yes|no", "kernels wait for other ranks, so that steps can be graphs (auto)"},
    Flag{"smsplit", "", "give each domain on a GPU its own multiprocessors, to measure scaling"},
    Flag{"nstlist", "N", "steps between pair searches (the cheapest)"},
    Flag{"tunepme", "", "take quicker Ewald settings that are at least as accurate (yes)"},
    Flag{"pmegrid", "X Y Z", "take this mesh, at least as fine as the input's, and time no others"},

    Flag{"resetstep", "N", "restart the timers, and start a profiler's capture, after N steps"},
    Flag{"resethway", "", "the same, half-way"},
    Flag{"graphs", "", "replay steps as CUDA graphs (yes)"},
    Flag{"profile", "", "run kernels one at a time, without graphs, and print the GPU time of each"},
    Flag{"v", "", "show the step, the speed and the time left"},
    Flag{"hwinfo", "", "report the build, the hardware and the placement, and run nothing"},
    Flag{"json", "", "give that report as JSON"},
    Flag{"h", "", "print this help"},
    Flag{"version", "", "print the version and how it was built"},

    unused("ddorder", "ORDER", ownDomains),
    unused("ddcheck", "", ownDomains),
    unused("ddbondcomm", "", ownDomains),
    unused("rdd", "NM", ownDomains),
    unused("rcon", "NM", ownDomains),
    unused("dds", "X", ownDomains),
    unused("ddcsx", "SIZES", ownDomains),
    unused("ddcsy", "SIZES", ownDomains),
    unused("ddcsz", "SIZES", ownDomains),
    unused("quiet", "", "mdmini prints no banner"),
    unused("copyright", "", "mdmini prints no banner"),
    unused("ntomp_pme", "N", "a rank with the mesh has as many threads as the others"),
    unused("gcom", "N", "ranks sum only on the steps that need it"),
    unused("stepout", "N", "-v shows progress a few times a second"),
    unused("pforce", "X", "an unstable run names its atom without it"),
    unused("debug", "FILE", "mdmini has no debug file"),
    unused("xvg", "FORMAT", "an .xvg file always has Grace's header"),
    unused("nbfe", "WHERE", "perturbed pairs run where the others do"),
    unused("tpi", "FILE", noSuchMethod),
    unused("tpid", "FILE", noSuchMethod),
    unused("eo", "FILE", noSuchMethod),
    unused("ro", "FILE", noSuchMethod),
    unused("ra", "FILE", noSuchMethod),
    unused("rs", "FILE", noSuchMethod),
    unused("rt", "FILE", noSuchMethod),
    unused("mtx", "FILE", noSuchMethod),
    unused("if", "FILE", noSuchMethod),
    unused("swap", "FILE", noSuchMethod),
    unused("mp", "FILE", noSuchMethod),
    unused("mn", "FILE", noSuchMethod),
    unused("imdport", "N", noSuchMethod),

    refused("ei", "FILE", "essential dynamics"),
    refused("membed", "FILE", "membrane embedding"),
    refused("awh", "FILE", "AWH"),
    refused("table", "FILE", "tabulated potentials"),
    refused("tablep", "FILE", "tabulated potentials"),

    refused("imdwait", "", "interactive MD"),
    refused("imdterm", "", "interactive MD"),
    refused("imdpull", "", "interactive MD"),
    refused("rerunvsite", "", "placing virtual sites again in a rerun"),
};

/// Counts the edits that turn `a` into `b`: adding, dropping or changing a letter, or swapping two neighbours.
std::size_t editDistance(std::string_view a, std::string_view b) {
    std::vector d(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i)
        for (std::size_t j = 0; j <= b.size(); ++j) {
            d[i][j] = i + j;
            if (i == 0 || j == 0) continue;
            d[i][j] = std::min({d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                d[i][j] = std::min(d[i][j], d[i - 2][j - 2] + 1);
        }
    return d.back().back();
}

} // namespace

int Flag::mostWords() const {
    if (value == "FILES" || value == "DIRECTORIES") return std::numeric_limits<int>::max();
    return 1 + static_cast<int>(std::ranges::count(value, ' '));
}

std::span<const Flag> allFlags() { return flags; }

const Flag* findFlag(std::string_view name) {
    const auto* found = std::ranges::find(flags, name, &Flag::name);
    return found == flags.end() ? nullptr : found;
}

std::string suggestFlag(std::string_view mistyped) {
    const std::string typed = lowerCase(mistyped.substr(0, mistyped.find('=')));
    std::string best;
    std::size_t least = 2 + typed.size() / 5;
    const auto consider = [&](const std::string& name) {
        const bool shortened = typed.size() > 2 && name.starts_with(typed);
        const std::size_t distance = std::min(editDistance(typed, name), shortened ? 1 : least);
        if (distance >= least || distance >= name.size()) return;
        best = name;
        least = distance;
    };
    for (const Flag& flag : flags) {
        consider(std::string(flag.name));
        if (flag.isSwitch()) consider("no" + std::string(flag.name));
    }
    return best;
}

std::string helpText() {
    std::string text =
        "mdmini runs a GROMACS .tpr file, as gmx mdrun does.\n\nUsage: mdmini -s system.tpr -deffnm out [flags]\n\n";
    for (const Flag& flag : flags) {
        if (flag.treatment != Treatment::Honoured) continue;
        const bool usuallyOn = flag.text.ends_with("(yes)");
        text += fmt::format("  {:<25} {}\n", fmt::format("-{}{} {}", usuallyOn ? "[no]" : "", flag.name, flag.value),
                            flag.text);
    }
    return text +
           "\nThe other flags of gmx mdrun are accepted with a note if they change no result, or else refused.\n";
}

} // namespace mdmini
