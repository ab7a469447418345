#include "io/file.h"

#include <cerrno>
#include <cstdlib>
#include <optional>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "system/error.h"

namespace mdmini {
namespace {

namespace fs = std::filesystem;

std::string systemReason() { return std::generic_category().message(errno); }

/// Where an existing `path` goes before it is written again; nothing if it need not be kept.
std::optional<Path> backupName(const Path& path) {
    constexpr long defaultLimit = 99;
    const char* setting = std::getenv("GMX_MAXBACKUP");
    const long limit = setting != nullptr ? std::strtol(setting, nullptr, 10) : defaultLimit;
    if (limit <= 0 || !fs::is_regular_file(path)) return {};
    for (long n = 1; n <= limit; ++n) {
        Path name = path.parent_path() / fmt::format("#{}.{}#", path.filename().string(), n);
        if (!fs::exists(name)) return name;
    }
    throw Error("{} already has {} backups. Delete some, or raise GMX_MAXBACKUP (-1 overwrites).", path.string(),
                limit);
}

} // namespace

InputFile::InputFile(const Path& path) {
    std::error_code failure;
    const std::size_t size = fs::file_size(path, failure);
    if (failure) throw Error("Cannot read {}: {}. Check the name and the folder.", path.string(), failure.message());
    if (size == 0) throw Error("{} is empty. The program that wrote it may have failed; make it again.", path.string());
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    void* data = descriptor < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    const std::string reason = systemReason();
    if (descriptor >= 0) close(descriptor);
    if (data == MAP_FAILED) throw Error("Cannot read {}: {}.", path.string(), reason);
    data_ = {static_cast<char*>(data), Unmap{size}};
}

void InputFile::Unmap::operator()(char* data) const noexcept { munmap(data, size); }

void requireWritable(const Path& path) {
    if (fs::is_directory(path)) throw Error("Cannot write {}: it is a folder. Choose another name.", path.string());
    const bool overwrites = !backupName(path) && fs::exists(path);
    const Path target = overwrites ? path : fs::absolute(path).parent_path();
    if (access(target.c_str(), W_OK) != 0)
        throw Error("Cannot write {}: {}. Create the folder, or choose another.", path.string(), systemReason());
}

OutputFile::OutputFile(Path path) : path_(std::move(path)) {
    if (const auto backup = backupName(path_)) {
        fs::rename(path_, *backup);
        fmt::print(stderr, "Backed up {} to {}\n", path_.string(), backup->string());
    }
    file_.reset(std::fopen(path_.c_str(), "wbe"));
    if (!file_) throw Error("Cannot write {}: {}.", path_.string(), systemReason());
}

void OutputFile::write(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() || std::fflush(file_.get()) != 0)
        throw Error("Cannot write {}: {}. Free some space, or write to another disk.", path_.string(), systemReason());
}

} // namespace mdmini
