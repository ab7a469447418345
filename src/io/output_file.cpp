#include "io/output_file.h"

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "io/terminal.h"

namespace mdmini {
namespace {

namespace fs = std::filesystem;

/// Tells whether the path names something other than a regular file, such as /dev/null or a pipe.
bool isSpecial(const Path& path) { return fs::exists(path) && !fs::is_regular_file(path); }
Path folderOf(const Path& path) { return fs::absolute(path).parent_path(); }

/// Tries to lock the file, and tells whether another holds it. Linux has two kinds of lock that do not see each other:
/// mdrun uses that of fcntl, and mdmini takes both. A file system without locks gives other errors than these, and is
/// used unlocked.
bool isLockedByAnother(const Descriptor& file, int kind) {
    if (flock(file.number, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK) return true;
    struct flock whole {};
    whole.l_type = kind == LOCK_EX ? F_WRLCK : F_RDLCK;
    return fcntl(file.number, F_OFD_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES);
}

/// Tells whether a process on this host has the file open for writing. That is the only sign of an mdrun in its first
/// part, since mdrun locks its log only when it appends. A log does not count, since a shell may have opened it for
/// this run's own messages.
bool isOpenForWriting(const Path& path) {
    if (extensionOf(path) == ".log") return false;
    const Path target = fs::canonical(path);
    std::error_code ignored; // Processes come and go, and those of other users are closed to us.
    for (fs::directory_iterator process("/proc", ignored); process != end(process); process.increment(ignored))
        for (fs::directory_iterator file(process->path() / "fd", ignored); file != end(file); file.increment(ignored))
            if (fs::read_symlink(*file, ignored) == target &&
                (file->symlink_status(ignored).permissions() & fs::perms::owner_write) != fs::perms::none)
                return true;
    return false;
}

void lockOrThrow(const Descriptor& file, int kind, const Path& path) {
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 2s;
    while (isLockedByAnother(file, kind) || (kind == LOCK_SH && isOpenForWriting(path))) {
        if (std::chrono::steady_clock::now() > deadline)
            throw Error(
                "Another run is still writing {}. Wait for it or stop it, or give this run's output files other names.",
                path.string());
        std::this_thread::sleep_for(10ms);
    }
}

void writeAll(const Descriptor& file, std::string_view bytes, const Path& path) {
    while (!bytes.empty()) {
        const ssize_t taken = ::write(file.number, bytes.data(), bytes.size());
        if (taken < 0 && errno != EINTR) throw WriteError(path);
        bytes.remove_prefix(std::max<ssize_t>(taken, 0));
    }
}

/// Waits until the file is on the disk. A network file system may report a full disk only here.
void synchronise(const Descriptor& file, const Path& path) {
    if (fsync(file.number) != 0 && errno != EINVAL && errno != ENOSYS) throw WriteError(path);
}

const Path& afterBackup(const Path& path, Backups backups, bool appends) {
    if (appends) return path;
    requireUnused(path);
    backups.makeWayFor(path);
    return path;
}

/// Has `fill` write a temporary file in the same folder, and then renames that to `path`.
template <class Fill> void replaceThroughTemporary(const Path& path, std::string_view writer, Fill fill) {
    // The temporary name does not grow with the file's own, which may be as long as a name can be.
    const std::size_t tag = std::hash<std::string>{}(fmt::format("{}/{}", writer, path.filename().string()));
    const Path temporary = path.parent_path() / fmt::format("mdmini.{:016x}.tmp", tag);
    std::error_code ignored;
    try {
        fs::remove(temporary, ignored); // a killed run may have left it, as a second name of a good file
        fill(temporary);
        if (rename(temporary.c_str(), path.c_str()) != 0) throw WriteError(path);
    } catch (...) {
        fs::remove(temporary, ignored);
        throw;
    }
    fs::remove(temporary, ignored); // which is still there if both were names of one file
    if (const Descriptor folder(folderOf(path), O_RDONLY); folder) fsync(folder.number);
}

void writeWhole(const Path& target, std::string_view bytes, const Path& shownAs) {
    const Descriptor file(target, O_WRONLY | O_CREAT);
    if (!file) throw WriteError(shownAs);
    writeAll(file, bytes, shownAs);
    synchronise(file, shownAs);
}

} // namespace

WriteError::WriteError(const Path& path)
    : Error("Cannot write {}: {}. {}", path.string(), systemReason(),
            errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? "Free some space, or write to another disk."
                                                                 : "Check the folder and its disk.") {}

std::optional<std::string> differenceFrom(const FileMark& mark, const Path& path) {
    if (!fs::exists(path)) return "is missing";
    if (isSpecial(path)) return {};
    if (const auto size = static_cast<std::int64_t>(fs::file_size(path)); size < mark.size)
        return fmt::format("has {} bytes, but had {}", size, mark.size);
    const Descriptor file(path, O_RDWR);
    if (!file) return fmt::format("cannot be opened: {}", systemReason());
    if (mark.checked > 0 && md5Of(file.read(mark.size - mark.checked, mark.checked)) != mark.md5)
        return "has been changed, or is that of another run";
    return {};
}

void requireNameFits(const Path& path) {
    const long limit = pathconf(folderOf(path).c_str(), _PC_NAME_MAX), longest = limit > 0 ? limit : NAME_MAX;
    if (std::ssize(path.filename().native()) > longest || path.native().size() >= PATH_MAX)
        throw Error("Cannot write {}: a name may have {} bytes, and a path {}. Choose a shorter one.", path.string(),
                    longest, PATH_MAX - 1);
}

void requireUnused(const Path& path) {
    requireNameFits(path);
    if (!fs::is_regular_file(path)) return;
    if (const Descriptor file(path, O_RDONLY); file) lockOrThrow(file, LOCK_SH, path);
}

std::optional<Path> Backups::nameFor(const Path& path) const {
    constexpr long defaultLimit = 99;
    const char* setting = std::getenv("GMX_MAXBACKUP");
    const long limit = setting != nullptr ? std::strtol(setting, nullptr, 10) : defaultLimit;
    if (!wanted || limit <= 0 || !fs::is_regular_file(path)) return {};
    for (long n = 1; n <= limit; ++n) {
        Path name = path.parent_path() / fmt::format("#{}.{}#", path.filename().string(), n);
        requireNameFits(name);
        if (!fs::exists(name)) return name;
    }
    throw Error("{} already has {} backups. Delete some, or raise GMX_MAXBACKUP (-1 overwrites).", path.string(),
                limit);
}

void Backups::requireWritable(const Path& path, Writing how) const {
    requireNameFits(path);
    if (fs::is_directory(path)) throw Error("Cannot write {}: it is a folder. Choose another name.", path.string());
    const bool overwrites = !nameFor(path) && fs::exists(path);
    if (overwrites && access(path.c_str(), W_OK) != 0)
        throw Error("Cannot write {}: {}. Remove it, or choose another name.", path.string(), systemReason());
    const bool needsFolder = !overwrites || (how == Writing::ByRenaming && !isSpecial(path));
    if (needsFolder && access(folderOf(path).c_str(), W_OK) != 0)
        throw Error("Cannot write {}: {}. {}", path.string(), systemReason(),
                    errno == ENOENT ? "Create the folder, or choose another."
                                    : "Choose a folder that you may write to.");
}

void Backups::makeWayFor(const Path& path) const {
    const std::optional<Path> backup = nameFor(path);
    if (!backup) return;
    fs::rename(path, *backup);
    tellUser(fmt::format("Backed up {} to {}\n", path.string(), backup->string()));
}

OutputFile::OutputFile(const Path& path, Backups backups, std::optional<std::int64_t> keptBytes)
    : path_(afterBackup(path, backups, keptBytes.has_value())),
      file_(path, (isSpecial(path) ? O_WRONLY : O_RDWR) | O_CREAT | O_APPEND), isRegular_(file_ && !isSpecial(path)),
      size_(keptBytes.value_or(0)) {
    if (!file_) throw WriteError(path);
    if (!isRegular_) return;
    lockOrThrow(file_, LOCK_EX, path);
    if (ftruncate(file_.number, size_) != 0) throw WriteError(path);
}

void OutputFile::write(std::string_view bytes) {
    try {
        writeAll(file_, bytes, path_);
    } catch (const WriteError&) {
        std::error_code ignored;
        if (isRegular_) fs::resize_file(path_, size_, ignored);
        throw;
    }
    size_ += std::ssize(bytes);
}

FileMark OutputFile::secure() const {
    if (!isRegular_) return {path_, size_};
    synchronise(file_, path_);
    const auto checked = static_cast<int>(std::min<std::int64_t>(size_, FileMark::mostChecked));
    return {path_, size_, checked, md5Of(file_.read(size_ - checked, checked))};
}

void Replacer::write(const Path& path, std::string_view bytes, const std::function<void()>& beforeRename) const {
    if (isSpecial(path)) return writeWhole(path, bytes, path);
    replaceThroughTemporary(path, writer, [&](const Path& temporary) {
        writeWhole(temporary, bytes, path);
        beforeRename();
    });
}

void Replacer::copy(const Path& to, const Path& from) const {
    replaceThroughTemporary(to, writer, [&](const Path& temporary) {
        if (link(from.c_str(), temporary.c_str()) != 0) writeWhole(temporary, InputFile(from).bytes(), to);
    });
}

} // namespace mdmini
