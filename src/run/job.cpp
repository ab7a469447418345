#include "run/job.h"

#include "input/support.h"
#include "io/log_parameters.h"
#include "io/table.h"
#include "io/tpr.h"
#include "run/free_energy.h"
#include "run/restart.h"

namespace mdmini {
namespace {

/// Applies the flags and variables that override the input, except -nsteps.
void overrideInput(const Options& options, RunInput& input, std::vector<std::string>& notes) {
    Parameters& p = input.parameters;
    if (options.mostConstraintFailures) p.mostConstraintFailures = *options.mostConstraintFailures;
    if (p.freeEnergy) p.freeEnergy->isRerun = options.files.rerun.has_value();
    if (!options.pmeGrid) return;
    const IVec3 asked = *options.pmeGrid, least = p.fourierSize;
    if (!p.usesCoulombPme() && !p.usesLjPme()) {
        notes.emplace_back("-pmegrid has no effect without PME.");
        return;
    }
    if (asked.x < least.x || asked.y < least.y || asked.z < least.z || asked.x > 4 * least.x || asked.y > 4 * least.y ||
        asked.z > 4 * least.z)
        throw Error("-pmegrid must be from one to four times the input's mesh, {} {} {}, along each axis. For another, "
                    "change fourierspacing and rerun gmx grompp.",
                    least.x, least.y, least.z);
    p.fourierSize = asked;
    requireSupported(input, "-pmegrid");
}

/// A stale copy of a file on one node, or other flags for some ranks, would give a result that belongs to no input.
void requireSameOnAllRanks(const Options& options, Ranks& ranks) {
    if (ranks.size() == 1) return;
    const auto require = [&](std::string_view bytes, const std::string& what) {
        const std::vector<std::size_t> all = ranks.gather(std::hash<std::string_view>{}(bytes));
        if (const auto other = std::ranges::adjacent_find(all, std::not_equal_to{}); other != all.end())
            throw Error("Ranks 0 and {} differ in {}. Give every rank the same files and flags, with the files on a "
                        "shared disk or copied afresh to each node.",
                        other - all.begin() + 1, what);
    };
    const auto requireFile = [&](const std::optional<Path>& path, std::string_view kind) {
        const std::string what = fmt::format("their {}{}", kind, path ? ", " + path->string() : "");
        if (!path || !std::filesystem::exists(*path)) return require("", what);
        const InputFile file(*path);
        constexpr std::size_t most = std::size_t{1} << 30U; // A trajectory may take hours to read.
        require(file.bytes().substr(file.bytes().size() - std::min(file.bytes().size(), most)), what);
    };
    requireFile(options.files.input, "run input");
    requireFile(options.checkpoints.input, "checkpoint");
    requireFile(options.files.rerun, "trajectory");
    require(fmt::format("{} {}", options.files.tables.size(), options.files.plumed.has_value()), "-tableb or -plumed");
    for (const Path& table : options.files.tables) requireFile(table, "table");
    const IVec3 mesh = options.pmeGrid.value_or(IVec3{});
    require(fmt::format("{} {} {} {} {} {} {}", options.nsteps.value_or(-2), options.nstlist, options.reproducible,
                        options.tunePme, mesh.x, mesh.y, mesh.z),
            "-nsteps, -nstlist, -reprod, -tunepme or -pmegrid");
}

} // namespace

Job::Job(const Options& flags, const Path& directory)
    : options(inDirectory(flags, directory)), input(readTpr(options.files.input)), notes(options.notes) {
    requireSupported(input, options.files.input.string());
    storedParameters = listParameters(input.parameters);
    overrideInput(options, input, notes);
    readTables(options.files.tables, input, notes);
}

std::optional<Checkpoint> findStart(Job& job, Ranks& ranks) {
    const Options& options = job.options;
    // This comes first, or that other run could yet write another checkpoint.
    if (ranks.isRoot()) requireUnused(options.files.log);
    ranks.barrier();
    requireSameOnAllRanks(options, ranks);
    std::optional<Checkpoint> restart = readRestart(options, job.input, job.notes);
    if (Parameters& p = job.input.parameters; options.nsteps)
        p.nsteps = *options.nsteps + (restart && *options.nsteps >= 0 ? restart->state.step - p.initStep : 0);
    requireLambdaFits(job.input, options.files.input.string());
    return restart;
}

} // namespace mdmini
