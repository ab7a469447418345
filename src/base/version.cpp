#include "base/version.h"

#include "build_settings.h"

namespace mdmini {

std::string programName() { return "mdmini " MDMINI_VERSION; }

} // namespace mdmini
