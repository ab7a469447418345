#include "run/options.h"

namespace mdmini {

Options inDirectory(Options options, const std::filesystem::path& directory) {
    Files& files = options.files;
    for (std::filesystem::path* path : {&files.input, &files.log, &files.energies, &files.trajectory, &files.compressed,
                                        &files.structure, &files.dhdl, &files.termPrefix, &options.checkpoints.output})
        *path = directory / *path;
    for (std::optional<std::filesystem::path>* path : {&files.rerun, &files.plumed, &options.checkpoints.input})
        if (*path) *path = directory / **path;
    for (std::filesystem::path& path : files.tables) path = directory / path;
    for (auto& [role, path] : files.termFiles) path = directory / path;
    files.directory = directory;
    return options;
}

} // namespace mdmini
