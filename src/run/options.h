// This file holds what the user asks for, by flags and variables with the meanings that gmx mdrun gives them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>

#include "atoms/layout.h"
#include "hardware/assignment.h"
#include "hardware/gpu_selection.h"

namespace mdmini {

struct Files {
    std::filesystem::path directory; // The paths below already start with it. Checkpoints name files without it.
    std::filesystem::path input, log, energies, trajectory, compressed, structure, dhdl;
    std::optional<std::filesystem::path> rerun, plumed;
    std::vector<std::filesystem::path> tables;
    std::filesystem::path termPrefix;                       // A force term's file has this name, followed by its role.
    std::map<std::string, std::filesystem::path> termFiles; // Those that flags name take its place, by role.
};

struct CheckpointOptions {
    std::optional<std::filesystem::path> input;
    std::filesystem::path output;
    std::optional<double> minutes; // Without it, there are no checkpoints at all.
    bool numbered = false;
    bool areAskedFor = false;    // by a flag, and not only by default
    std::optional<bool> appends; // if the user says
};

/// These are the settings of -replex, -nex and -reseed.
struct ExchangeOptions {
    int interval = 0; // steps; 0 without replica exchange
    int trials = 0;   // between any two members; with 0 or 1 only neighbours swap
    std::optional<std::uint32_t> seed;
};

/// Resources are the GPUs, ranks and threads that the user asks for. Counts of 0 are automatic.
struct Resources {
    GpuRequest gpus;
    int ranks = 0, threadsPerRank = 0, totalThreads = 0;
    PinOptions pins;
};

enum class Action { Simulate, Help, Version, HardwareText, HardwareJson };

struct Options {
    Action action = Action::Simulate;
    Files files;
    std::vector<std::filesystem::path> directories; // of -multidir
    ExchangeOptions exchange;
    std::optional<std::int64_t> nsteps; // -1: no limit
    std::optional<double> maxHours;
    bool writeStructure = true, backsUp = true, reproducible = false;
    CheckpointOptions checkpoints;
    std::optional<std::uint64_t> mostConstraintFailures;

    Resources resources;
    std::optional<int> nice;
    DomainOptions domains;
    int nstlist = 0; // 0: automatic
    std::optional<IVec3> pmeGrid;
    bool tunePme = true, graphs = true;

    std::optional<std::int64_t> resetStep;
    bool resetHalfway = false, timesKernels = false, verbose = false;

    std::vector<std::string> arguments; // as given, with the program's name
    std::vector<std::string> notes;     // on what is not taken to the letter
};

/// Returns the options for a simulation in `directory`, from which their relative paths then count.
Options inDirectory(Options options, const std::filesystem::path& directory);

} // namespace mdmini
