// GROMACS run inputs. A .tpr has no tags and no index, so every field is read in order.
#pragma once

#include "io/file.h"
#include "io/xdr.h"
#include "system/run_input.h"

namespace mdmini {

constexpr int oldestTprVersion = 103; // GROMACS 5.1
constexpr int newestTprVersion = 138; // GROMACS 2026

RunInput readTpr(const Path& path);
RunInput parseTpr(std::string_view bytes, const std::string& fileName);

// The two large parts of the body.
Topology readTprTopology(XdrReader& in, int version);
Parameters readTprParameters(XdrReader& in, int version);

} // namespace mdmini
