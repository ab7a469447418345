#include "run/stop_monitor.h"

#include <cstdlib>

#include "app/signals.h"
#include "comm/launch.h"

namespace mdmini {

std::string StopRequests::reasonToStop() const {
    if (signals == 0) return "Run time exceeded 99 % of -maxh";
    return signals == 1 ? "Received the TERM or INT signal" : "Received the second TERM or INT signal";
}

StopRequests StopMonitor::poll() {
    const double used = options_.maxHours ? sinceStart_.seconds() / (*options_.maxHours * 3600) : 0;
    const std::optional<double>& minutes = options_.checkpoints.minutes;
    const std::vector<StopRequests> all =
        ranks_.gather(StopRequests{stopSignalCount(), sinceSignal_ && sinceSignal_->seconds() > 0.2, used > 0.99,
                                   used > 0.495, minutes && sinceCheckpoint_.seconds() >= 60 * *minutes});
    StopRequests requests = all.front(); // the root keeps the time
    requests.signals = std::ranges::max(all, {}, &StopRequests::signals).signals;
    requests.urgent = requests.urgent || requests.signals > 1;
    // The user's own mpirun, if it is Open MPI's, kills its ranks a second after it has signalled them.
    if (requests.signals > 0 && !sinceSignal_ && std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr &&
        std::getenv(launchedByMdmini) == nullptr)
        sinceSignal_.emplace();
    return requests;
}

} // namespace mdmini
