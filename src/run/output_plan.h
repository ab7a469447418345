// This file decides which files a run will write, and whether it may.
#pragma once

#include "forces/term_registry.h"
#include "io/checkpoint.h"
#include "run/options.h"

namespace mdmini {

struct PlannedFile {
    Path path;
    std::optional<std::int64_t> keptBytes; // if the run appends to it
};

/// An OutputPlan names the files of a run, and says which of them it appends to. Outputs opens them.
struct OutputPlan {
    /// Plans no files, as on all ranks but the root.
    OutputPlan() = default;
    /// Touches nothing. Throws if a file cannot be written, is in use by another run, or is not as `restart` left it.
    OutputPlan(const Options& options, const Parameters& p, const std::vector<TermFile>& ofTerms,
               const std::optional<Checkpoint>& restart, int terms);

    Path directory; // of the simulation
    Backups backups;
    int termCount = 0; // of the energy file
    bool numbersCheckpoints = false;
    std::optional<PlannedFile> log, energies, trajectory, compressed, dhdl;
    std::map<std::string, PlannedFile> termFiles; // by role
    std::optional<Path> structure, checkpoint;
    std::vector<std::string> notes;

private:
    void requireCheckpointWritable(const Parameters& p) const;
    void nameFiles(const Options& options, const Parameters& p, const std::vector<TermFile>& ofTerms, int part);
    void planAppending(const Checkpoint& restart, const Path& source);
    std::vector<PlannedFile*> growingFiles();
    /// Returns null if the checkpoint has none for the file.
    const FileMark* markFor(const PlannedFile& file, const Checkpoint& restart) const;
};

} // namespace mdmini
