// Reports what hardware a run uses, and which device code it has loaded.
#pragma once

#include "app/placement.h"

namespace mdmini {

/// The text of the report. It is complete only on the root rank, whose node is the one described in full.
struct HardwareReport {
    /// All ranks must construct it together.
    HardwareReport(const Placement& placement, const std::vector<std::string>& notesOnFlags, Ranks& ranks);

    std::string node;    // the driver, the CPUs and every GPU
    std::string summary; // the map of ranks, the code that they loaded, and notes
};

/// Returns the contents of a HardwareReport, and the details of the build, as JSON. All ranks must call it.
std::string hardwareJson(const Placement& placement, const std::vector<std::string>& notesOnFlags, Ranks& ranks);

} // namespace mdmini
