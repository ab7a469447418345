// Files that report every failure, with the path and the system's reason.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/text.h"

namespace mdmini {

using Path = std::filesystem::path;

/// In lower case, with its dot: as to GROMACS, md.XTC is an .xtc file.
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

/// An open file of the system, or after a failure none.
class Descriptor {
public:
    Descriptor(const Path& path, int flags);
    ~Descriptor();
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    explicit operator bool() const { return number >= 0; }
    /// Nothing if the file is shorter.
    std::string read(std::int64_t start, std::size_t size) const;

    const int number;
};

/// The text for errno.
std::string systemReason();

} // namespace mdmini
