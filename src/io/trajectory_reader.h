// Reads the frames of a trajectory or a structure, for a rerun.
#pragma once

#include <optional>

#include "input/run_input.h"
#include "io/file.h"

namespace mdmini {

/// A reader of those frames of a file that have positions. The file's extension decides the format.
class TrajectoryReader {
public:
    static constexpr std::array extensions{".xtc", ".trr", ".gro", ".pdb", ".g96", ".cpt"};

    explicit TrajectoryReader(const Path& path);

    /// Returns the next frame, or nothing at the end of the file.
    std::optional<Frame> next();

private:
    Frame decode();

    Path path_;
    InputFile file_;
    std::string_view rest_;
    Mat3 lastBox_{};
};

} // namespace mdmini
