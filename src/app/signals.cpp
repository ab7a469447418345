#include "app/signals.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>

#include "comm/launch.h"

namespace mdmini {
namespace {

// A queue may signal a rank and also the process that started it. Those are one request, so they are counted apart.
std::atomic<int> direct, relayed;

extern "C" void onStopSignal(int number) {
    constexpr int patience = 3;
    if (++(number == relayedStopSignal ? relayed : direct) < patience) return;
    const int fatal = number == relayedStopSignal ? SIGTERM : number;
    std::signal(fatal, SIG_DFL);
    std::raise(fatal);
}

} // namespace

void ignoreHarmlessSignals() {
    std::signal(SIGUSR1, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
}

void countStopSignals() {
    std::signal(SIGTERM, onStopSignal);
    std::signal(SIGINT, onStopSignal);
    if (std::getenv(launchedByMdmini) != nullptr) std::signal(relayedStopSignal, onStopSignal);
}

int stopSignalCount() { return std::max(direct.load(), relayed.load()); }

} // namespace mdmini
