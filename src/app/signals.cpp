#include "app/signals.h"

#include <atomic>
#include <csignal>

namespace mdmini {
namespace {

std::atomic<int> stopSignals;

extern "C" void onStopSignal(int number) {
    constexpr int patience = 3;
    if (++stopSignals < patience) return;
    std::signal(number, SIG_DFL);
    std::raise(number);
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
}

int stopSignalCount() { return stopSignals; }

} // namespace mdmini
