// This file has the GPU kernel that prunes the pair lists.
#include "kernels/pair_prune.h"

#include "kernels/launch.cuh"
#include "kernels/warp.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 128;

/// Has the warp ask for so many entries to be brought into the second-level cache.
__device__ void prefetch(const ListEntry* entries, int count) {
    constexpr int perSector = 32 / sizeof(ListEntry);
#pragma unroll 1
    for (int k = perSector * laneIndex(); k < count; k += perSector * warpLanes)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(entries + k));
}

/// Appends those of `count` entries that are within reach to the inner list, which has `kept` so far. The entries lie
/// `Step` apart. The kernel mostly waits for memory, so a lane has several of them in flight.
template <int Step>
__device__ void keepNear(const Particles& particles, const ClusterProbe& probe, float reach2, const ListEntry* outer,
                         int count, ListEntry* inner, int& kept) {
    constexpr int depth = 4;
    outer += Step * laneIndex();
    int left = count - laneIndex();
    std::array<ListEntry, depth> upcoming{};
    const auto read = [&] {
        MD_UNROLL
        for (int d = 0; d < depth; ++d)
            if (d * warpLanes < left) upcoming[d] = {__ldcs(&outer[Step * d * warpLanes].bits)};
    };
    for (read(); count > 0; count -= depth * warpLanes) {
        const std::array<ListEntry, depth> entry = upcoming;
        std::array<Vec3, depth> image;
        MD_UNROLL
        for (int d = 0; d < depth; ++d) image[d] = entry[d].image(particles).xyz();
        outer += Step * depth * warpLanes;
        left -= depth * warpLanes;
        read();
        MD_UNROLL
        for (int d = 0; d < depth && d * warpLanes < count; ++d) {
            const bool keep = (probe.nearest2(image[d]) < reach2) & (left > (d - depth) * warpLanes);
            const int place = claimPlace(keep, kept);
            if (keep) __stcs(&inner[place].bits, entry[d].bits);
        }
    }
}

/// Makes the inner lists from the outer ones.
/// Threads: a warp per cluster, a lane per entry.
/// Writes:  the surviving entries with no gaps, then padding up to a whole chunk. The masked ones all survive, and are
///          written only once.
__global__ __launch_bounds__(threads, 6) void pruneClusters(const __grid_constant__ Particles particles,
                                                            const __grid_constant__ PairLists lists,
                                                            const Span clusters, const bool followsSearch) {
    const int cluster = clusters.begin + warpIndex(), lane = laneIndex();
    if (cluster >= clusters.end) return;
    const SectionSizes sizes = lists.outerSizes[cluster];
    ClusterProbe probe(particles, cluster);
    const OuterList outer = lists.outerOf(cluster);
    ListEntry* inner = keptInRegisters(lists.innerOf(cluster));
    const bool hasLj = lists.typeHasLj[particles.type[cluster * clusterSize + lane % clusterSize]] != 0;
    prefetch(outer.at(Section::WithLj, 0), sizes.withLj);
    prefetch(outer.at(Section::ChargeOnly, sizes.chargeOnly - 1), sizes.chargeOnly);
#pragma unroll 1
    for (int k = lane; followsSearch && k < sizes.masked; k += warpLanes) inner[k] = outer.entries[k];

    // An entry with Lennard-Jones needs the full radius only to those of the cluster's atoms that have it too.
    const float forCharges = square(lists.innerCoulombRadius), gain = square(lists.innerRadius) - forCharges;
    const unsigned withLj = __ballot_sync(allLanes, hasLj);
    int kept = sizes.masked;
    probe.handicap(withLj, -gain);
    keepNear<1>(particles, probe, forCharges, outer.at(Section::WithLj, 0), sizes.withLj, inner, kept);
    const int keptWithLj = kept - sizes.masked;
    probe.handicap(withLj, gain);
    keepNear<-1>(particles, probe, forCharges, outer.at(Section::ChargeOnly, 0), sizes.chargeOnly, inner, kept);
    if (kept + lane < roundUp(kept, PairLists::chunk)) inner[kept + lane] = lists.padding();
    if (lane == 0) lists.innerSizes[cluster] = {sizes.masked, keptWithLj, kept - sizes.masked - keptWithLj};
}

} // namespace

void prune(Queue queue, const Particles& particles, const PairLists& lists, Span clusters, bool followsSearch) {
    launch<pruneClusters>(queue, warpEach(clusters.size(), threads), particles, lists, clusters, followsSearch);
}

} // namespace mdmini::kernels
