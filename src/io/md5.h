// Computes the MD5 checksums that checkpoints hold.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace mdmini {

using Md5 = std::array<std::uint8_t, 16>;

/// Returns the digest of RFC 1321. Checkpoints use it to detect damage; it is no defence against forgery.
Md5 md5Of(std::string_view bytes);

} // namespace mdmini
