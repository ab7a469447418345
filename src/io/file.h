// Opens and reads files. A failure to read an input is reported with the path and the system's reason.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/text.h"

namespace mdmini {

using Path = std::filesystem::path;

/// Returns the extension in lower case, with its dot. As in GROMACS, md.XTC is an .xtc file.
inline std::string extensionOf(const Path& path) { return lowerCase(path.extension().native()); }

/// A whole file, mapped into memory, so that a trajectory may be larger than the RAM.
class InputFile {
public:
    explicit InputFile(const Path& path);
    std::string_view bytes() const { return {data_.get(), data_.get_deleter().size}; }

private:
    struct Unmap {
        std::size_t size;
        void operator()(char* data) const noexcept;
    };
    std::unique_ptr<char, Unmap> data_{nullptr, Unmap{0}};
};

/// The owner of a file descriptor. If opening fails it does not throw, but converts to false.
class Descriptor {
public:
    Descriptor(const Path& path, int flags);
    ~Descriptor();
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    explicit operator bool() const { return number >= 0; }
    /// Returns `size` bytes from `start` on, or an empty string if they cannot all be read.
    std::string read(std::int64_t start, std::size_t size) const;

    const int number;
};

/// Returns the system's text for the current errno.
std::string systemReason();

} // namespace mdmini
