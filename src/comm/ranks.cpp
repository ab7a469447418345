#include "comm/ranks.h"

#include <algorithm>
#include <cstdlib>

#include "comm/mpi_session.h"
#include "device/timings.h"
#include "io/terminal.h"

namespace mdmini {
namespace {

std::vector<Route::Message> inRow(const std::vector<int>& counts, std::size_t itemBytes) {
    std::vector<Route::Message> messages;
    for (std::size_t start = 0; const int count : counts) {
        messages.push_back({start, count * itemBytes});
        start += count * itemBytes;
    }
    return messages;
}

template <class Call> void waitFor(Ranks::Traffic& traffic, Call call) {
    const Stopwatch watch;
    call();
    traffic.waitingSeconds += watch.seconds();
}

} // namespace

Route Route::packed(const std::vector<int>& sent, const std::vector<int>& received, std::size_t itemBytes) {
    return {inRow(sent, itemBytes), inRow(received, itemBytes)};
}

Route Route::toAll(int rankCount, std::size_t bytes) {
    return {std::vector<Message>(rankCount, {0, bytes}), inRow(std::vector(rankCount, 1), bytes)};
}

std::optional<long> MpiSession::launchedCount() {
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

int Ranks::indexOnNode() const { return static_cast<int>(std::ranges::find(onNode(), index()) - onNode().begin()); }

bool Ranks::all(bool flag) { return std::ranges::count(gather(flag ? 1 : 0), 0) == 0; }

void Ranks::exchange(const void* sent, void* received, const Route& route, const std::vector<bool>& skipped) {
    for (int rank = 0; rank < size_; ++rank)
        if (rank != index() && (skipped.empty() || !skipped[rank]))
            traffic.bytes += static_cast<std::int64_t>(route.sent[rank].size);
    waitFor(traffic, [&] { channel_->exchange(sent, received, route, skipped); });
}

void Ranks::swapBytes(const void* sent, void* received, std::size_t bytesEach, bool withinNode) {
    waitFor(traffic, [&] { channel_->swapBlocks(sent, received, bytesEach, withinNode); });
}

void Ranks::sum(std::span<double> values) {
    waitFor(traffic, [&] { channel_->sum(values); });
}

void Channel::printError(std::string_view where, std::string_view message) {
    tellUser(fmt::format("\nmdmini: error{}: {}\n", where, message));
}

} // namespace mdmini
