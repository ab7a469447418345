// Reads GROMACS run inputs. A .tpr has no tags and no index, so every field is read in order.
#pragma once

#include "input/run_input.h"
#include "io/file.h"
#include "io/xdr.h"

namespace mdmini {

constexpr int oldestTprVersion = 100; // GROMACS 5.0
constexpr int newestTprVersion = 139; // the development branch after GROMACS 2026
constexpr std::string_view tprReleases = "GROMACS 5.0 to 2026, and 2027 in development";

RunInput readTpr(const Path& path);
RunInput parseTpr(std::string_view bytes, const std::string& fileName);

// These read the two large parts of the body, for `parseTpr`.
Topology readTprTopology(XdrReader& in, int version);
Parameters readTprParameters(XdrReader& in, int version);
Pull readTprPull(XdrReader& in, int version);

} // namespace mdmini
