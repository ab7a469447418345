// Writes files so that nothing is lost, by means of backups, locks, marks to append at, and replacing in one step.
#pragma once

#include <functional>
#include <optional>

#include "base/error.h"
#include "io/file.h"
#include "io/md5.h"

namespace mdmini {

/// A failure to write a file. It takes its reason from errno, so it must be made straight after the failed call.
struct WriteError : Error {
    explicit WriteError(const Path& path);
};

/// A checkpoint's record of how far a file had been written.
struct FileMark {
    static constexpr int mostChecked = 1 << 20;

    std::string name;
    std::int64_t size = 0;
    int checked = -1; // how many bytes before `size` the `md5` covers; -1: none
    Md5 md5{};
};

/// Says how `path` differs from the file that was marked, or returns nothing if it matches.
std::optional<std::string> differenceFrom(const FileMark& mark, const Path& path);

/// Throws if the name is too long for its file system.
void requireNameFits(const Path& path);

/// An OutputFile is written in place. A Replacer renames, and so needs the folder even for a file that is there.
enum class Writing { InPlace, ByRenaming };

/// Throws if another run has the file open. One that was just killed gets a moment to let go.
void requireUnused(const Path& path);

/// The rule for a file that is there already: it is renamed to #name.N#, within the limit that GMX_MAXBACKUP sets.
struct Backups {
    bool wanted = true;

    /// Throws unless `path` could be created now. Touches nothing.
    void requireWritable(const Path& path, Writing how) const;
    void makeWayFor(const Path& path) const;

private:
    std::optional<Path> nameFor(const Path& path) const;
};

/// A file that a run writes from front to back. A regular file is locked for as long as it is open.
class OutputFile {
public:
    /// With `keptBytes`, it carries on from there in the existing file.
    OutputFile(const Path& path, Backups backups, std::optional<std::int64_t> keptBytes = {});

    /// Hands the bytes to the system at once, so that a killed run leaves whole frames. A failed write is cut off
    /// again, so that a full disk does too.
    void write(std::string_view bytes);
    /// Waits until all that was written is on the disk, and returns the mark for a checkpoint.
    FileMark secure() const;
    bool isEmpty() const { return size_ == 0; }

private:
    Path path_;
    Descriptor file_;
    bool isRegular_; // and not, for example, /dev/null
    std::int64_t size_;
};

/// A writer that puts files in place in one step. At any moment, even after a power cut, a file is either as it was or
/// complete.
struct Replacer {
    std::string writer; // part of the temporary name, since runs in one folder may share a default such as state.cpt

    /// `beforeRename` runs once the bytes are safe.
    void write(const Path& path, std::string_view bytes, const std::function<void()>& beforeRename) const;
    void copy(const Path& to, const Path& from) const;
};

} // namespace mdmini
