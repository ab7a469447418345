// How this program was built, and the libraries that it runs with.
#pragma once

#include "io/json.h"

namespace mdmini {

/// "mdmini" and its version.
std::string programName();
/// What -version prints. Needs no GPU.
std::string versionText();
Json versionJson();

} // namespace mdmini
