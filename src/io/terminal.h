// Sends messages to standard error. A run must outlive its terminal, so nothing here can fail.
#pragma once

#include <string_view>

namespace mdmini {

/// Writes `text` as it is, and adds no line end.
void tellUser(std::string_view text);

/// Opens /dev/null in place of each standard stream that is closed, or an output file would get its number and
/// with it the messages.
void occupyStandardStreams();

} // namespace mdmini
