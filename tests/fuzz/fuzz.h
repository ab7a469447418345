// A fuzz target defines `parse`. It may throw an Error, but must not crash, hang or take much memory.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.h"

namespace mdmini {
void parse(std::string_view bytes);
} // namespace mdmini

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's entry, once in each target
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        mdmini::parse({reinterpret_cast<const char*>(data), size});
    } catch (const mdmini::Error&) {
        return 0;
    }
    return 0;
}
