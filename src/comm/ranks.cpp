#include "comm/ranks.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

#include "io/terminal.h"

namespace mdmini {
namespace {

std::vector<std::size_t> startsOf(const std::vector<int>& counts, std::size_t itemBytes) {
    std::vector<std::size_t> starts{0};
    for (const int count : counts) starts.push_back(starts.back() + count * itemBytes);
    return starts;
}

} // namespace

Route::Route(const std::vector<int>& sent, const std::vector<int>& received, std::size_t itemBytes)
    : sendStart(startsOf(sent, itemBytes)), receiveStart(startsOf(received, itemBytes)) {}

Route Route::reversed() const {
    Route back = *this;
    back.sendStart.swap(back.receiveStart);
    return back;
}

std::optional<long> Ranks::launchedCount() {
    const auto number = [](const char* name) {
        const char* text = std::getenv(name);
        return text != nullptr ? std::optional(std::strtol(text, nullptr, 10)) : std::nullopt;
    };
    if (const auto count = number("OMPI_COMM_WORLD_SIZE")) return count;
    if (number("SLURM_STEP_NUM_TASKS") == 1) return {}; // one task is a plain process, which may start ranks itself
    for (const char* name : {"PMI_SIZE", "SLURM_STEP_NUM_TASKS"})
        if (const auto count = number(name)) return count;
    if (const auto rank = number("PMIX_RANK")) return *rank > 0 ? *rank + 1 : 0;
    return {};
}

int Ranks::indexOnNode() const { return static_cast<int>(std::ranges::find(onNode_, index_) - onNode_.begin()); }

bool Ranks::all(bool flag) { return std::ranges::count(gather(flag ? 1 : 0), 0) == 0; }

void Ranks::printError(std::string_view where, std::string_view message) {
    tellUser(fmt::format("\nmdmini: error{}: {}\n", where, message));
}

} // namespace mdmini
