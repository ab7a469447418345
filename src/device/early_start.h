// Lets a GPU place a kernel while those before it still run (programmatic dependent launch). On a CPU it does nothing.
#pragma once

#include "base/vec.h"

namespace mdmini {

/// A kernel that starts early is placed once every block of the one before it has called this, or has ended.
MD_HD void admitNext() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// Waits until the kernels before this one have ended. So the next kernel overlaps only with this one.
MD_HD void awaitTurn() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
    admitNext();
}

/// Such an operation calls `awaitTurn` itself, once it has loaded what the kernel before cannot change.
template <class Op>
concept AwaitsTurnItself = Op::awaitsTurnItself;

} // namespace mdmini
