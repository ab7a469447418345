#include "run/stop_monitor.h"

namespace mdmini {

std::string StopRequests::reasonToStop() const {
    if (signals == 0) return "Run time exceeded 99 % of -maxh";
    return signals == 1 ? "Received the TERM or INT signal" : "Received the second TERM or INT signal";
}

StopRequests StopMonitor::poll() {
    const double used = options_.maxHours ? sources_.sinceStart.seconds() / (*options_.maxHours * 3600) : 0;
    const std::optional<double>& minutes = options_.checkpoints.minutes;
    const std::vector<StopRequests> all =
        ranks_.gather(StopRequests{sources_.signalCount(), sinceSignal_ && sinceSignal_->seconds() > 0.2, used > 0.99,
                                   used > 0.495, minutes && sinceCheckpoint_.seconds() >= 60 * *minutes});
    StopRequests requests = all.front(); // The root keeps the time.
    requests.signals = std::ranges::max(all, {}, &StopRequests::signals).signals;
    requests.urgent = requests.urgent || requests.signals > 1;
    if (requests.signals > 0 && !sinceSignal_ && sources_.killFollowsSignal) sinceSignal_.emplace();
    return requests;
}

} // namespace mdmini
