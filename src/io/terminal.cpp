#include "io/terminal.h"

#include <cstdio>

#include <fcntl.h>
#include <unistd.h>

namespace mdmini {

void tellUser(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void occupyStandardStreams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR); // It takes the lowest free number.
}

} // namespace mdmini
