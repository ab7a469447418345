#include "io/file.h"

#include <cerrno>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

namespace mdmini {

std::string systemReason() { return std::generic_category().message(errno); }

Descriptor::Descriptor(const Path& path, int flags) : number(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}

Descriptor::~Descriptor() {
    if (number >= 0) close(number);
}

std::string Descriptor::read(std::int64_t start, std::size_t size) const {
    std::string bytes(size, '\0');
    for (std::size_t done = 0; done < size;) {
        const ssize_t got = pread(number, &bytes[done], size - done, start + static_cast<off_t>(done));
        if (got <= 0) return {};
        done += got;
    }
    return bytes;
}

InputFile::InputFile(const Path& path) {
    std::error_code failure;
    const std::size_t size = std::filesystem::file_size(path, failure);
    if (failure) throw Error("Cannot read {}: {}. Check the name and the folder.", path.string(), failure.message());
    if (size == 0) throw Error("{} is empty. The program that wrote it may have failed; make it again.", path.string());
    const Descriptor file(path, O_RDONLY);
    void* data = file ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number, 0) : MAP_FAILED;
    if (data == MAP_FAILED) throw Error("Cannot read {}: {}.", path.string(), systemReason());
    data_ = {static_cast<char*>(data), Unmap{size}};
}

void InputFile::Unmap::operator()(char* data) const noexcept { munmap(data, size); }

} // namespace mdmini
