// Writing files so that nothing is lost: backups, locks, marks to append at, and replacing in one step.
#pragma once

#include <functional>
#include <optional>

#include "base/error.h"
#include "io/file.h"
#include "io/md5.h"

namespace mdmini {

/// The system took only some of the bytes.
struct WriteError : Error {
    explicit WriteError(const Path& path);
};

/// How far a file had been written, as a checkpoint records it.
struct FileMark {
    static constexpr int mostChecked = 1 << 20;

    std::string name;
    std::int64_t size = 0;
    int checked = -1; // the bytes before `size` that `md5` is of; -1: none
    Md5 md5{};
};

/// What keeps `path` from being the file that was marked, if anything.
std::optional<std::string> differenceFrom(const FileMark& mark, const Path& path);

/// Throws if the name is too long for its file system.
void requireNameFits(const Path& path);

/// An OutputFile is written in place. A Replacer renames, and so needs the folder even for a file that is there.
enum class Writing { InPlace, ByRenaming };

/// Throws if another run has the file open. One that was just killed gets a moment to let go.
void requireUnused(const Path& path);

/// What becomes of a file that is there already: it is renamed to #name.N#, within the limit that GMX_MAXBACKUP sets.
struct Backups {
    bool wanted = true;

    /// Throws unless `path` could be created now. Touches nothing.
    void requireWritable(const Path& path, Writing how) const;
    void makeWayFor(const Path& path) const;

private:
    std::optional<Path> nameFor(const Path& path) const;
};

/// Locked for as long as it is open.
class OutputFile {
public:
    /// With `keptBytes`, it carries on from there in the existing file.
    OutputFile(const Path& path, Backups backups, std::optional<std::int64_t> keptBytes = {});

    /// Hands the bytes to the system at once, so that a killed run leaves whole frames. So does a full disk.
    void write(std::string_view bytes);
    /// Waits until all that was written is on the disk.
    FileMark secure() const;
    bool isEmpty() const { return size_ == 0; }

private:
    Path path_;
    Descriptor file_;
    bool isRegular_; // and not, for example, /dev/null
    std::int64_t size_;
};

/// Puts files in place in one step: at any moment, even after a power cut, one is either as it was or complete.
struct Replacer {
    std::string writer; // part of the temporary name, since runs in one folder may share a default such as state.cpt

    /// `beforeRename` runs once the bytes are safe.
    void write(const Path& path, std::string_view bytes, const std::function<void()>& beforeRename) const;
    void copy(const Path& to, const Path& from) const;
};

} // namespace mdmini
