// The command line, with the meanings that gmx mdrun gives it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

#include "domain/layout.h"
#include "hardware/gpu_selection.h"

namespace mdmini {

struct Files {
    std::filesystem::path input, log, energies, trajectory, compressed, structure;
    std::optional<std::filesystem::path> rerun;
};

struct Options {
    Files files;
    std::optional<std::int64_t> nsteps; // -1: no limit
    Processor processor = Processor::Auto;
    std::vector<int> gpuIds;
    int ranks = 0, threads = 0, nstlist = 0; // 0: automatic
    DomainOptions domains;
    bool tunePme = true;
    std::optional<std::int64_t> resetStep;
    bool resetHalfway = false;
    bool writeStructure = true;
    bool verbose = false, help = false, version = false;
    std::vector<std::string> arguments; // as given, with the program's name
};

/// `arguments` starts with the program's name. Throws an Error that names the offending flag.
Options parseOptions(std::span<const std::string> arguments);

std::string helpText();

} // namespace mdmini
