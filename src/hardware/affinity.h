// Reads and sets the CPUs on which this process's threads may run.
#pragma once

#include "hardware/machine.h"

namespace mdmini {

/// Returns the CPUs that taskset, a launcher or a queue has left to this process.
CpuSet inheritedCpus();
/// Tells whether OMP_PROC_BIND, OMP_PLACES or the like has already bound the threads.
bool openMpBindsThreads();

// The others return false if the system refuses.

/// Restricts every thread to `cpus`, including those of the libraries and those yet to start.
bool confineProcess(const CpuSet& cpus);
/// Does that to the calling thread alone, with those of its OpenMP team and those that it starts later.
bool confineTeam(const CpuSet& cpus, int threads);
/// Pins OpenMP thread k to `cpus[k]`.
bool pinThreads(const std::vector<int>& cpus);

} // namespace mdmini
