#include "run/output_plan.h"

#include "run/restart.h"

namespace mdmini {
namespace {

Path pathOf(const TermFile& file, const Files& files, bool hasDhdl) {
    if (files.termFiles.contains(file.role)) return files.termFiles.at(file.role);
    const std::string prefix = files.termPrefix.string();
    if (file.naming == TermFile::Naming::Short && files.termPrefix.has_filename() && !hasDhdl)
        return prefix.substr(0, prefix.size() - 1) + ".xvg";
    return prefix + file.role + ".xvg";
}

} // namespace

OutputPlan::OutputPlan(const Options& options, const Parameters& p, const std::vector<TermFile>& ofTerms,
                       const std::optional<Checkpoint>& restart, int terms)
    : directory(options.files.directory), backups{options.backsUp}, termCount(terms),
      numbersCheckpoints(options.checkpoints.numbered) {
    nameFiles(options, p, ofTerms, restart ? restart->part + 1 : 1);
    for (const PlannedFile* file : growingFiles()) requireUnused(file->path);
    if (restart && options.checkpoints.appends != false) planAppending(*restart, *options.checkpoints.input);
    // A new part has files of its own, but would share the checkpoint with the one before.
    else if (restart && checkpoint == options.checkpoints.input)
        for (const FileMark& mark : restart->files) requireUnused(directory / mark.name);

    for (const PlannedFile* file : growingFiles())
        if (!file->keptBytes) backups.requireWritable(file->path, Writing::InPlace);
    if (structure) backups.requireWritable(*structure, Writing::ByRenaming);
    try {
        if (checkpoint) requireCheckpointWritable(p);
    } catch (const Error& error) { // a script may name every other file, and run in a folder that is not its own
        if (options.checkpoints.areAskedFor) throw;
        notes.push_back(
            fmt::format("This run has no checkpoints, unless -cpo names a place for them. {}", error.what()));
        checkpoint.reset();
    }
}

void OutputPlan::requireCheckpointWritable(const Parameters& p) const {
    Backups{false}.requireWritable(*checkpoint, Writing::ByRenaming);
    requireNameFits(withSuffix(*checkpoint, "_prev"));
    const std::int64_t lastStep = p.nsteps < 0 ? mostSteps : p.initStep + p.nsteps;
    if (numbersCheckpoints) requireNameFits(withSuffix(*checkpoint, fmt::format("_step{}", lastStep)));
}

void OutputPlan::nameFiles(const Options& options, const Parameters& p, const std::vector<TermFile>& ofTerms,
                           int part) {
    const Files& files = options.files;
    const auto named = [&](const Path& path) {
        return PlannedFile{
            options.checkpoints.appends == false ? withSuffix(path, fmt::format(".part{:04}", part)) : path, {}};
    };
    log = named(files.log);
    energies = named(files.energies);
    if (p.nstdhdl() > 0 && p.freeEnergy->separateFile && (p.isDynamics() || files.rerun)) dhdl = named(files.dhdl);
    for (const TermFile& file : ofTerms)
        if ((p.isDynamics() || files.rerun) && file.interval > 0)
            termFiles[file.role] = named(pathOf(file, files, dhdl.has_value()));
    if (files.rerun) { // which has nothing new for a trajectory but forces
        if (p.nstfout > 0) trajectory = named(files.trajectory);
        if (trajectory &&
            std::filesystem::weakly_canonical(trajectory->path) == std::filesystem::weakly_canonical(*files.rerun))
            throw Error("The rerun would write its forces over its own input, {}. Name another file with -o.",
                        trajectory->path.string());
        return;
    }
    if (p.nstxout > 0 || p.nstvout > 0 || p.nstfout > 0 || !p.isDynamics()) trajectory = named(files.trajectory);
    if (p.nstxoutCompressed > 0 && p.isDynamics()) compressed = named(files.compressed);
    if (options.writeStructure) structure = named(files.structure).path;
    if (p.isDynamics() && options.checkpoints.minutes) checkpoint = options.checkpoints.output;
}

/// Files are known by their kind and their contents, so a run may be moved or renamed as a whole.
void OutputPlan::planAppending(const Checkpoint& restart, const Path& source) {
    std::vector<std::string> problems;
    if (restart.files.empty()) problems.emplace_back("the checkpoint lists no files");
    if (restart.doublePrecision) problems.emplace_back("its files are in double precision");
    if (const int stored = restart.energies.termCount; stored != 0 && stored != termCount)
        problems.push_back(fmt::format("its energy file has {} terms, and this run has {}", stored, termCount));
    for (PlannedFile* file : growingFiles()) {
        const FileMark* mark = markFor(*file, restart);
        if (mark == nullptr) continue; // Its interval has only now been set.
        file->keptBytes = mark->size;
        if (const auto difference = differenceFrom(*mark, file->path))
            problems.push_back(fmt::format(
                "{} {}{}", file->path.string(), *difference,
                directory / mark->name == file->path ? "" : fmt::format(" (it was written as {})", mark->name)));
    }
    if (!problems.empty())
        throw Error("Cannot append to the run of {}:\n  - {}\nRestore the files and name them as before, or continue "
                    "in new ones with -noappend.",
                    source.string(), fmt::join(problems, "\n  - "));
}

std::vector<PlannedFile*> OutputPlan::growingFiles() {
    std::vector<PlannedFile*> files;
    for (std::optional<PlannedFile>* file : {&log, &energies, &trajectory, &compressed, &dhdl})
        if (*file) files.push_back(&**file);
    for (auto& [role, file] : termFiles) files.push_back(&file);
    return files;
}

/// GROMACS's own kinds of file are told apart by their extensions, and those of force terms by their roles. But GROMACS
/// lists all together, so there several .xvg files are known only by their names.
const FileMark* OutputPlan::markFor(const PlannedFile& file, const Checkpoint& restart) const {
    const auto term = std::ranges::find_if(termFiles, [&](const auto& entry) { return &entry.second == &file; });
    if (term != termFiles.end() && restart.termFiles.contains(term->first)) return &restart.termFiles.at(term->first);
    const auto isOfKind = [&](const FileMark& mark) { return extensionOf(mark.name) == extensionOf(file.path); };
    const bool needsName = term != termFiles.end() || std::ranges::count_if(restart.files, isOfKind) > 1;
    const auto mark = std::ranges::find_if(restart.files, [&](const FileMark& m) {
        return needsName ? Path(m.name).filename() == file.path.filename() : isOfKind(m);
    });
    return mark != restart.files.end() ? &*mark : nullptr;
}

} // namespace mdmini
