#include "run/stop_monitor.h"

#include <cstdlib>

#include "app/signals.h"
#include "comm/launch.h"

namespace mdmini {

std::string Calls::reasonToStop() const {
    if (signals == 0) return "Run time exceeded 99 % of -maxh";
    return signals == 1 ? "Received the TERM or INT signal" : "Received the second TERM or INT signal";
}

Calls Watch::poll() {
    const double used = options_.maxHours ? sinceStart_.seconds() / (*options_.maxHours * 3600) : 0;
    const std::optional<double>& minutes = options_.checkpoints.minutes;
    const std::vector<Calls> all =
        ranks_.gather(Calls{stopSignalCount(), sinceSignal_ && sinceSignal_->seconds() > 0.2, used > 0.99, used > 0.495,
                            minutes && sinceCheckpoint_.seconds() >= 60 * *minutes});
    Calls calls = all.front(); // the root keeps the time
    calls.signals = std::ranges::max(all, {}, &Calls::signals).signals;
    calls.urgent = calls.urgent || calls.signals > 1;
    // The user's own mpirun, if it is Open MPI's, kills its ranks a second after it has signalled them.
    if (calls.signals > 0 && !sinceSignal_ && std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr &&
        std::getenv(launchedByMdmini) == nullptr)
        sinceSignal_.emplace();
    return calls;
}

} // namespace mdmini
