// Defines the exception by which mdmini reports a failure to the user.
#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mdmini {

/// A failure that ends a run. Its message must give the cause, the numbers and the remedy.
class Error : public std::runtime_error {
public:
    template <class... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A device lacks the memory for a run, which may fit once others have ended.
struct OutOfMemory : Error {
    using Error::Error;
};

/// Returns the message for the user, whatever was thrown.
inline std::string describeFailure(const std::exception& failure) {
    if (dynamic_cast<const std::bad_alloc*>(&failure) == nullptr) return failure.what();
    return "Out of memory. Ask the queue for more, raise ulimit -v, or use fewer threads or ranks on each node.";
}

} // namespace mdmini
