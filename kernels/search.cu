#include "kernels.h"
#include "warp.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 64;

/// Judges the slots of one column, 32 at a time, and appends those in reach to their sections.
__device__ void listColumn(const SearchInput& in, const Neighbourhood& near, int cluster, Span slots, int shift, SectionSizes& sizes) {
    for (int first = slots.begin; first < slots.end; first += warpLanes) {
        const ListEntry entry = ListEntry::of(first + laneIndex(), shift);
        const auto [section, mask] = entry.slot() < slots.end ? near.judge(entry) : Verdict{Section::OutOfReach, {}};
        const int masked = claimPlace(section == Section::Masked, sizes.masked);
        const int withLj = claimPlace(section == Section::WithLj, sizes.withLj);
        const int chargeOnly = claimPlace(section == Section::ChargeOnly, sizes.chargeOnly);
        if (section == Section::OutOfReach) continue;
        in.lists.store(cluster, section, section == Section::Masked ? masked : (section == Section::WithLj ? withLj : chargeOnly), entry, mask);
    }
}

/// Makes the outer lists.
/// Threads: a warp per cluster. Its lanes first take a shift each, then a column each, then a slot each.
/// Writes:  the cluster's own list, in an order that does not depend on timing.
__global__ __launch_bounds__(threads, 8) void searchClusters(const __grid_constant__ SearchInput in) {
    const int cluster = warpIndex(), lane = laneIndex();
    if (cluster >= in.lists.clusterCount) return;
    SectionSizes sizes{};
    if (!in.isEmpty(cluster)) {
        const Neighbourhood near(in, cluster);
        const auto reachable = [&](int shift) { return __ballot_sync(allLanes, shift < shiftCount && near.window(shift).count > 0); };
        for (auto shifts = reachable(lane) | std::uint64_t{reachable(warpLanes + lane)} << warpLanes; shifts != 0; shifts &= shifts - 1) {
            const int shift = __ffsll(shifts) - 1;
            const ColumnWindow window = near.window(shift);
            for (int first = 0; first < window.count; first += warpLanes) {
                const Span own = first + lane < window.count ? near.candidates(window, first + lane) : Span{};
                for (unsigned finders = __ballot_sync(allLanes, own.size() > 0); finders != 0; finders &= finders - 1) {
                    const int finder = __ffs(finders) - 1;
                    listColumn(in, near, cluster, {__shfl_sync(allLanes, own.begin, finder), __shfl_sync(allLanes, own.end, finder)}, shift, sizes);
                }
            }
        }
    }
    if (lane == 0) in.lists.finish(cluster, sizes, *in.particles.status);
}

} // namespace

void search(cudaStream_t stream, const SearchInput& input) {
    searchClusters<<<divideUp(input.lists.clusterCount, threads / warpLanes), threads, 0, stream>>>(input);
}

} // namespace mdmini::kernels
