// Files that report every failure, with the path and the system's reason.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace mdmini {

using Path = std::filesystem::path;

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

/// Throws unless `path` could be created now. Touches nothing.
void requireWritable(const Path& path);

class OutputFile {
public:
    /// An existing file is first renamed to #name.N#, within the limit that GMX_MAXBACKUP sets.
    explicit OutputFile(Path path);

    /// Hands the bytes to the system at once, so that a killed run leaves whole frames.
    void write(std::string_view bytes);

private:
    struct Close {
        void operator()(std::FILE* file) const noexcept { std::fclose(file); }
    };
    Path path_;
    std::unique_ptr<std::FILE, Close> file_;
};

} // namespace mdmini
