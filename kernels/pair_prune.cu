// This file has the GPU kernel that prunes the pair lists.
#include "kernels/pair_prune.h"

#include "kernels/launch.cuh"
#include "kernels/warp.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 128;
/// A lane has this many entries in flight. The kernel mostly waits: for the list, and then for the position.
constexpr int depth = 4;

/// Makes the inner lists from the outer ones.
/// Threads: a warp per cluster, a lane per entry.
/// Writes:  the surviving entries with no gaps, then padding up to a whole chunk.
__global__ __launch_bounds__(threads) void pruneClusters(const __grid_constant__ Particles particles,
                                                         const __grid_constant__ PairLists lists) {
    const int cluster = warpIndex(), lane = laneIndex();
    if (cluster >= lists.clusterCount) return;
    const SectionSizes sizes = lists.outerSizes[cluster];
    const ClusterProbe probe(particles, cluster);
    const ListEntry* outer = lists.outerOf(cluster);
    ListEntry* inner = lists.innerOf(cluster);
    for (int k = lane; k < sizes.masked; k += warpLanes) inner[k] = outer[k];

    int kept = sizes.masked, keptWithLj = 0;
    const int count = sizes.withLj + sizes.chargeOnly;
    for (int first = 0; first < count; first += depth * warpLanes) {
        std::array<ListEntry, depth> entry;
        std::array<Vec3, depth> position;
        MD_UNROLL
        for (int d = 0; d < depth; ++d) {
            const int k = first + d * warpLanes + lane;
            const int place = k < sizes.withLj ? lists.outerPlace(Section::WithLj, k)
                                               : lists.outerPlace(Section::ChargeOnly, k - sizes.withLj);
            entry[d] = k < count ? outer[place] : ListEntry::padding();
        }
        MD_UNROLL
        for (int d = 0; d < depth; ++d) position[d] = entry[d].image(particles).xyz();
        MD_UNROLL
        for (int d = 0; d < depth; ++d) {
            const int k = first + d * warpLanes + lane;
            const bool keep = k < count && probe.reaches(position[d], lists.innerRadius);
            const int place = claimPlace(keep, kept);
            if (keep) inner[place] = entry[d];
            keptWithLj += keep && k < sizes.withLj ? 1 : 0;
        }
    }
    keptWithLj = warpSum(keptWithLj);
    if (kept + lane < roundUp(kept, PairLists::chunk)) inner[kept + lane] = ListEntry::padding();
    if (lane == 0) lists.innerSizes[cluster] = {sizes.masked, keptWithLj, kept - sizes.masked - keptWithLj};
}

} // namespace

void prune(Queue queue, const Particles& particles, const PairLists& lists) {
    launch<pruneClusters>(queue, warpEach(lists.clusterCount, threads), particles, lists);
}

} // namespace mdmini::kernels
