#pragma once

#include <optional>

#include "io/file.h"
#include "system/run_input.h"

namespace mdmini {

/// The frames of a .trr, .xtc or .gro file that have positions.
class TrajectoryReader {
public:
    explicit TrajectoryReader(const Path& path);

    /// Nothing at the end of the file.
    std::optional<Frame> next();

private:
    Frame decode();

    Path path_;
    InputFile file_;
    std::string_view rest_;
};

} // namespace mdmini
