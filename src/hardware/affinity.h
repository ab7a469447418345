// Reading and setting where this process's threads may run.
#pragma once

#include "hardware/machine.h"

namespace mdmini {

/// What taskset, a launcher or a queue has left this process.
CpuSet inheritedCpus();
/// OMP_PROC_BIND, OMP_PLACES or the like has already bound the threads.
bool openMpBindsThreads();

// Both return false if the system refuses.

/// Every thread, those of the libraries and those yet to start included.
bool confineProcess(const CpuSet& cpus);
/// Each OpenMP thread to its own CPU.
bool pinThreads(const std::vector<int>& cpus);

} // namespace mdmini
