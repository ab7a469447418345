#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace mdmini {

using Md5 = std::array<std::uint8_t, 16>;

/// RFC 1321. It is what checkpoints use to tell damage; it is no defence against forgery.
Md5 md5Of(std::string_view bytes);

} // namespace mdmini
