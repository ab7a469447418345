// Continuing from the checkpoint that -cpi names.
#pragma once

#include "io/checkpoint.h"
#include "run/options.h"

namespace mdmini {

/// Nothing if the run starts afresh. Throws if the checkpoint is damaged, or is not of this input.
std::optional<Checkpoint> readRestart(const Options& options, const RunInput& input, std::vector<std::string>& notes);

/// Those that a user might change between two parts without meaning to.
Settings settingsOf(const RunInput& input);

/// With `suffix` before the extension.
Path withSuffix(const Path& path, std::string_view suffix);

} // namespace mdmini
