// The program's name and version.
#pragma once

#include <string>

namespace mdmini {

/// Returns "mdmini" and its version.
std::string programName();

} // namespace mdmini
