// Has the CPU's loops run a step of dynamics with the SIMD code of integrate/cpu_update.h.
#pragma once

#include <concepts>

#include "device/cpu/cpu_loops.h"
#include "integrate/cpu_update.h"

namespace mdmini {

/// Groups are sorted by shape, and so by cost. Threads therefore take turns. A negative column discards the virial.
template <std::derived_from<LeapFrog> Rule>
void sumOnCpu(Items items, const MoveGroups<Rule>& op, const GlobalSums& globalSums, int column) {
    constexpr int turn = 128;
    const int count = items.size();
    static const auto move = pickForCpu([]<SimdLevel Level>() { return moveInLanes<Level, Rule>; });
#pragma omp parallel for schedule(static, 1) if (count > fewItems)
    for (int first = 0; first < count; first += turn) {
        const Tensor virial = move(op, items, {first, std::min(first + turn, count)});
        if (column >= 0) postValues(globalSums, column, virial);
    }
}

template <std::derived_from<LeapFrog> Rule> void forEachOnCpu(Items items, const MoveGroups<Rule>& op) {
    sumOnCpu(items, op, GlobalSums{}, -1);
}

} // namespace mdmini
