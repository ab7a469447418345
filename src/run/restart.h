// This file lets a run continue from the checkpoint that -cpi names.
#pragma once

#include "io/checkpoint.h"
#include "run/options.h"

namespace mdmini {

/// Throws if the file is damaged, and then points out the one before if that is not.
Checkpoint readCheckpoint(const Path& path);
bool isReadableCheckpoint(const Path& path);

/// Returns the checkpoint, or nothing if the run starts afresh. Throws if it is damaged, or is not of this input.
std::optional<Checkpoint> readRestart(const Options& options, const RunInput& input, std::vector<std::string>& notes);

/// Returns the settings that a user might change between two parts without meaning to.
Settings settingsOf(const RunInput& input);

/// Returns the path with `suffix` before its extension.
Path withSuffix(const Path& path, std::string_view suffix);

} // namespace mdmini
