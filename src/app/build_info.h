// How this program was built, and the libraries that it runs with.
#pragma once

#include "io/json.h"

namespace mdmini {

/// Returns what -version prints. It needs no GPU.
std::string versionText();
Json versionJson();

} // namespace mdmini
