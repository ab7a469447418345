// The start of the log, which says what is run, how and where.
#pragma once

#include "run/loops.h"

namespace mdmini {

/// What the process says of itself in a simulation's log.
struct ProcessReport {
    std::string heading; // the build and the node
    std::string summary; // the ranks, their devices and the notes
};

void introduce(const Run& run, const ProcessReport& process, const std::optional<Checkpoint>& restart,
               const std::string& parameters, const std::string& ewaldErrors);

} // namespace mdmini
