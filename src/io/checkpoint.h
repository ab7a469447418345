// This file reads and writes checkpoints (.cpt) in GROMACS's format. docs/checkpoints.md has what mdmini keeps in the
// places that the format leaves free.
#pragma once

#include <map>

#include "input/run_input.h"
#include "input/state.h"
#include "io/dhdl.h"
#include "io/output_file.h"

namespace mdmini {

constexpr int oldestCptVersion = 20; // GROMACS 2019
constexpr int newestCptVersion = 23; // GROMACS 2026

/// These are the sums that the energy file and the log's averages are in the middle of.
struct EnergyHistory {
    int termCount = 0;
    EnergySums sinceFrame, wholeRun;
    std::int64_t stepsSinceFrame = 0, steps = 0; // that were done before the checkpoint's
    DhdlHistory dhdl{};
};

/// Settings are the values of .mdp options, by name.
using Settings = std::map<std::string, std::string>;

/// A Checkpoint is all that a run needs, beside its input, to continue and to append to its files.
struct Checkpoint {
    State state;
    double time = 0;
    int part = 1; // counts the runs that have led here
    mdp::Integrator integrator{};
    bool doublePrecision = false; // of the program that wrote it, and so of its output
    EnergyHistory energies;
    std::vector<FileMark> files; // the log first

    // The rest is only in mdmini's own checkpoints.
    Settings settings;
    std::map<std::string, FileMark> termFiles; // those of force terms, by role
    /// With -reprod, if the state lies between two searches, this is the state at the earlier one. Steps repeated from
    /// there get the lists of an unbroken run.
    std::optional<State> anchor;
};

/// Returns the bytes of a checkpoint file. `input` says which coupling variables GROMACS expects.
std::string encodeCheckpoint(const Checkpoint& checkpoint, const RunInput& input, std::string_view programName);
/// Reads a checkpoint of mdmini or GROMACS. Throws if it is damaged, or from a method that mdmini does not have.
Checkpoint parseCheckpoint(std::string_view bytes, const std::string& fileName);

} // namespace mdmini
