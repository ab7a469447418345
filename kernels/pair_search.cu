// This file has the GPU kernel of the pair search.
#include "kernels/pair_search.h"

#include "kernels/operations.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 64;

/// Each lane brings the candidates of one column. The warp judges them 32 at a time, as one
/// sequence with no idle lanes, and appends those in reach to their sections.
__device__ void listColumns(const SearchInput& in, const Neighbourhood& near, const OuterList& list, Span own,
                            int shift, SectionSizes& sizes) {
    int ownEnd = own.size(); // in the sequence
    MD_UNROLL
    for (int stride = 1; stride < warpLanes; stride *= 2)
        if (const int before = __shfl_up_sync(allLanes, ownEnd, stride); laneIndex() >= stride) ownEnd += before;
    const int total = __shfl_sync(allLanes, ownEnd, warpLanes - 1);
    const Vec3 offset = in.particles.cell->shifts[shift].xyz();

    const auto load = [&](int k) {
        int bringer = 0;
        MD_UNROLL
        for (int stride = warpLanes / 2; stride > 0; stride /= 2)
            if (__shfl_sync(allLanes, ownEnd, bringer + stride - 1) <= k) bringer += stride;
        const int slot = k + __shfl_sync(allLanes, own.end - ownEnd, bringer);
        return Candidate(in.particles, k < total ? slot : 0);
    };

    Candidate next = load(laneIndex());
    for (int k = laneIndex(); k - laneIndex() < total; k += warpLanes) {
        const Candidate candidate = next;
        const int slot = candidate.slot;
        next = load(k + warpLanes);
        const auto [section, mask] = k < total ? near.classify(candidate, offset) : ListPlace{Section::OutOfReach, {}};
        const int masked = claimPlace(section == Section::Masked, sizes.masked);
        const int withLj = claimPlace(section == Section::WithLj, sizes.withLj);
        const int chargeOnly = claimPlace(section == Section::ChargeOnly, sizes.chargeOnly);
        const int place = section == Section::Masked ? masked : (section == Section::WithLj ? withLj : chargeOnly);
        if (section != Section::OutOfReach) list.store(section, place, ListEntry::of(slot, shift), mask);
    }
}

/// The warp's lanes first take a shift each, then a column each, then a slot each.
__device__ SectionSizes listNeighbours(const SearchInput& in, int cluster, const OuterList& list) {
    const int lane = laneIndex();
    const Neighbourhood near(in, cluster);
    const auto reachable = [&](int shift) {
        return __ballot_sync(allLanes, shift < shiftCount && near.window(shift).count > 0);
    };
    SectionSizes sizes{};
    for (auto shifts = reachable(lane) | std::uint64_t{reachable(warpLanes + lane)} << warpLanes; shifts != 0;
         shifts &= shifts - 1) {
        const int shift = __ffsll(shifts) - 1;
        const ColumnWindow window = near.window(shift);
        for (int first = 0; first < window.count; first += warpLanes) {
            const Span own = first + lane < window.count ? near.candidates(window, first + lane) : Span{};
            listColumns(in, near, list, own, shift, sizes);
        }
    }
    return sizes;
}

/// Makes the outer lists.
/// Threads: a warp per cluster.
/// Writes:  the cluster's own list, in an order that does not depend on timing.
__global__ __launch_bounds__(threads, 8) void searchClusters(const __grid_constant__ SearchInput in) {
    const int cluster = warpIndex();
    if (cluster >= in.lists.clusterCount) return;
    const auto takeRoom = [&](int room) {
        const OuterBlock block = laneIndex() == 0 ? in.lists.takeOuter(room) : OuterBlock{};
        return OuterBlock{__shfl_sync(allLanes, block.start, 0), __shfl_sync(allLanes, block.otherRoom, 0)};
    };
    in.makeList(cluster, laneIndex() == 0, takeRoom,
                [&](const OuterList& list) { return listNeighbours(in, cluster, list); });
}

} // namespace

MD_FOR_EACH_KERNEL(ClearListPool);

void search(Queue queue, const SearchInput& input) {
    launch<searchClusters>(queue, warpEach(input.lists.clusterCount, threads), input);
}

} // namespace mdmini::kernels
