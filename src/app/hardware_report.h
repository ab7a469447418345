// What a run runs on, and with which device code.
#pragma once

#include "app/placement.h"

namespace mdmini {

/// Complete on the root alone. The node that it describes in full is the root's.
struct HardwareReport {
    /// Collective.
    HardwareReport(const Placement& placement, const std::vector<std::string>& notesOnFlags, Ranks& ranks);

    std::string node;    // the driver, the CPUs and every GPU
    std::string summary; // the map of ranks, the code that they loaded, and notes
};

/// All of a HardwareReport, and the build. Collective.
std::string hardwareJson(const Placement& placement, const std::vector<std::string>& notesOnFlags, Ranks& ranks);

} // namespace mdmini
