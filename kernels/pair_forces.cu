// This file has the GPU kernel for the short-range Lennard-Jones and Coulomb forces. The formulas are in
// physics/pair.h.
#include "kernels/pair_forces.h"

#include "kernels/launch.cuh"
#include "kernels/warp.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 64;
static_assert(PairLists::chunk == warpLanes);

/// A ListReader hands one lane its entry of each chunk in turn. It loads the list two chunks ahead, and the atoms that
/// it names one chunk ahead.
class ListReader {
public:
    __device__ ListReader(const PairInput& in, int cluster, int length)
        : particles_(in.particles), list_(in.lists.innerOf(cluster) + laneIndex()), length_(length),
          upcoming_(read(0)) {
        advance<true>();
    }

    /// Past the end of the list, the last entry comes again.
    template <bool WithType> __device__ void advance() {
        entry = upcoming_;
        xq = particles_.xq[entry.slot()];
        if constexpr (WithType) type = particles_.type[entry.slot()];
        at += warpLanes;
        if (at + warpLanes < length_) upcoming_ = read(at + warpLanes);
    }

    int at = -warpLanes; // where the chunk of `entry` starts
    ListEntry entry;
    Float4 xq;
    int type;

private:
    /// A list is read once in a step, and must not push the atoms out of the cache.
    __device__ ListEntry read(int chunkStart) const { return {__ldcs(&list_[chunkStart].bits)}; }

    const Particles& particles_;
    const ListEntry* list_;
    int length_;
    ListEntry upcoming_;
};

/// These are a warp's tables of shifts and Lennard-Jones parameters. They lie in shared memory, where reads do not
/// queue behind the prefetches, as cached loads would.
///
/// The cluster's atoms are put in a new order, with those that have Lennard-Jones first. In water these are seldom more
/// than half, and the loop for the others can then leave that term out.
class Tables {
public:
    /// With more types, a block's rows of the Lennard-Jones table would take over 40 kB, and filling them would cost
    /// more than the pairs do. The General kernel then reads the table from global memory.
    static constexpr int mostTypes = 256;

    /// A Row has one type's factors with the cluster's atoms. Its spare room spreads the rows over the memory's banks.
    struct alignas(16) Row {
        std::array<LjPair, clusterSize + 2> with;
    };
    struct alignas(16) Head {
        std::array<Float4, shiftCount + 1> shifts;
        std::array<Float4, clusterSize> atoms;
        std::array<int, clusterSize> indices;  // in the cluster's own order
        std::array<int, clusterSize> maskBits; // Masks have that order too.
        std::array<int, clusterSize> types;
    };

    MD_HD static int bytesPerWarp(int typeCount) { return sizeof(Head) + typeCount * sizeof(Row); }

    __device__ Tables(const PairInput& in, int cluster, int typeCount) : head(headOfWarp(typeCount)) {
        const int i = laneIndex() % clusterSize, type = in.particles.type[cluster * clusterSize + i];
        const Float4 xq = in.particles.xq[cluster * clusterSize + i];
        for (const int k : {laneIndex(), shiftCount - laneIndex()}) head.shifts[k] = in.particles.cell->shifts[k];

        const bool hasLj = in.lists.typeHasLj[type] != 0;
        const unsigned withLj = __ballot_sync(allLanes, hasLj) % (1U << clusterSize);
        const int ljBefore = __popc(withLj & ((1U << i) - 1));
        ljCount = __popc(withLj);
        const int place = hasLj ? ljBefore : ljCount + i - ljBefore;
        if (laneIndex() < clusterSize) {
            head.atoms[place] = xq;
            head.indices[place] = i;
            head.maskBits[place] = PairMask::excludedBit(i);
            head.types[place] = type;
        }
        __syncwarp();
#pragma unroll 1
        for (int other = laneIndex(); other < typeCount; other += warpLanes) {
            Row filled{};
            MD_UNROLL
            for (int k = 0; k < clusterSize; ++k) filled.with[k] = in.ljTable[head.types[k] * typeCount + other];
            row(other) = filled;
        }
        __syncwarp();
    }

    __device__ Row& row(int type) const { return reinterpret_cast<Row*>(&head + 1)[type]; }

    Head& head;
    int ljCount;

private:
    static_assert(shiftCount < 2 * warpLanes);

    __device__ static Head& headOfWarp(int typeCount) {
        extern __shared__ Float4 shared[];
        return *reinterpret_cast<Head*>(reinterpret_cast<char*>(shared) +
                                        threadIdx.x / warpLanes * bytesPerWarp(typeCount));
    }
};

/// This reads a PairMask by an atom's bit in place of its index, which saves a shift for every pair.
struct MaskByBit {
    int bits;

    __device__ bool included(int bit) const { return (bits & bit) == 0; }
    __device__ bool computed(int bit) const { return (bits >> clusterSize & bit) == 0; }
};

/// A Tile is one lane's view of a cluster: all eight atoms, and this lane's share of their forces.
template <CoulombKernel Coulomb, LjKernel Kernel, bool Energy, bool Exact> class Tile {
public:
    __device__ Tile(const PairInput& in, int cluster)
        : in_(in), tables_(in, cluster, sharesLjTable() ? in.typeCount : 0), first_(cluster * clusterSize) {
        MD_UNROLL
        for (int i = 0; i < clusterSize; ++i) xq_[i] = tables_.head.atoms[i];
    }

    /// Only the commonest kernels are worth the code of a second loop.
    __device__ bool isHalfLj() const {
        return Kernel == LjKernel::Plain && !Energy && tables_.ljCount <= clusterSize / 2;
    }

    /// Adds the list's next chunk. Only the first `LjCount` atoms of the cluster get Lennard-Jones.
    template <Section From, int LjCount = clusterSize>
    __device__ void add(ListReader& list, PairMask mask = PairMask::none()) {
        const ListEntry entry = list.entry;
        const Vec3 xj = list.xq.xyz() + Float4(tables_.head.shifts[entry.shift()]).xyz();
        const float qj = list.xq.w * in_.law.coulombScale;
        const int type = list.type;
        list.advance<From != Section::ChargeOnly>();
        Vec3 fj{};
        MD_UNROLL
        for (int i = 0; i < clusterSize; ++i) {
            const Vec3 d = xq_[i].xyz() - xj;
            const PairResult<float> pair =
                i < LjCount ? meet<From>(i, type, pairDistance2(d), xq_[i].w * qj, mask)
                            : meet<Section::ChargeOnly>(i, type, pairDistance2(d), xq_[i].w * qj, mask);
            f_[i] = {fmaf(pair.forceOverR, d.x, f_[i].x), fmaf(pair.forceOverR, d.y, f_[i].y),
                     fmaf(pair.forceOverR, d.z, f_[i].z)};
            fj = {fmaf(-pair.forceOverR, d.x, fj.x), fmaf(-pair.forceOverR, d.y, fj.y),
                  fmaf(-pair.forceOverR, d.z, fj.z)};
            ljEnergy_ += pair.ljEnergy;
            coulombEnergy_ += pair.coulombEnergy;
        }
        if (entry.bits < ListEntry::of(0, farShift).bits)
            in_.particles.template addForce<Exact, Coulomb == CoulombKernel::Polynomial>(entry.slot(), fj);
        // A tile's forces add up to zero, so its virial may be taken about a near origin, which rounds less.
        addVirial(virial_, xj - xq_[0].xyz(), fj);
    }

    __device__ void finish(const GlobalSums& globalSums) {
        if constexpr (Energy) {
            MD_UNROLL
            for (int i = 1; i < clusterSize; ++i) addVirial(virial_, xq_[i].xyz() - xq_[0].xyz(), f_[i]);
            const float share = in_.lists.countedShare(first_ / clusterSize);
            MD_UNROLL
            for (float& element : virial_) element *= share;
            post(globalSums, sum::virial, virial_);
            post(globalSums, sum::ljShort, share * ljEnergy_);
            post(globalSums, sum::coulombShort, share * coulombEnergy_);
        }
        // In each round a lane hands half of its atoms to a partner: 27 shuffles in all, not 120.
        const auto from = [](Vec3 v, int stride) {
            return Vec3{__shfl_xor_sync(allLanes, v.x, stride), __shfl_xor_sync(allLanes, v.y, stride),
                        __shfl_xor_sync(allLanes, v.z, stride)};
        };
        constexpr int lanesPerAtom = warpLanes / clusterSize;
        MD_UNROLL
        for (int held = clusterSize / 2; held > 0; held /= 2) {
            const bool upper = (laneIndex() & held * lanesPerAtom) != 0;
            MD_UNROLL
            for (int i = 0; i < clusterSize / 2; ++i)
                if (i < held)
                    f_[i] = select(upper, f_[i + held], f_[i]) +
                            from(select(upper, f_[i], f_[i + held]), held * lanesPerAtom);
        }
        MD_UNROLL
        for (int stride = lanesPerAtom / 2; stride > 0; stride /= 2) f_[0] += from(f_[0], stride);
        if (laneIndex() % lanesPerAtom == 0)
            in_.particles.template addForce<Exact>(first_ + tables_.head.indices[laneIndex() / lanesPerAtom], f_[0]);
    }

private:
    template <Section From>
    __device__ PairResult<float> meet(int i, int type, float r2, float qq, PairMask mask) const {
        LjPair c{};
        float pmeC6 = 0;
        if constexpr (From != Section::ChargeOnly) {
            const int ownType = tables_.head.types[i];
            c = sharesLjTable() ? tables_.row(type).with[i] : in_.ljTable[ownType * in_.typeCount + type];
            if constexpr (Kernel == LjKernel::General)
                pmeC6 = in_.ljPmeCoefficient[ownType] * in_.ljPmeCoefficient[type];
        }
        return interact<Coulomb, Kernel, From>(in_.law, r2, qq, c, pmeC6, MaskByBit{mask.bits},
                                               tables_.head.maskBits[i]);
    }

    __device__ bool sharesLjTable() const { return Kernel != LjKernel::General || in_.typeCount <= Tables::mostTypes; }
    __device__ static Vec3 select(bool first, Vec3 a, Vec3 b) {
        return {first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z};
    }

    const PairInput& in_;
    Tables tables_;
    int first_;
    std::array<Float4, clusterSize> xq_;
    std::array<Vec3, clusterSize> f_{};
    Tensor virial_{}; // these three are compiled away without Energy
    float ljEnergy_ = 0, coulombEnergy_ = 0;
};

/// Adds the short-range pair forces.
/// Threads: a warp per cluster. Every lane holds the cluster's atoms in registers, and takes one list entry
///          of each chunk. So an entry's force needs no shuffle, only one atomic addition.
template <CoulombKernel Coulomb, LjKernel Kernel, bool Energy, bool Exact>
__global__ __launch_bounds__(threads, Energy ? 6 : 8) void pairForces(const __grid_constant__ PairInput in,
                                                                      const Span clusters,
                                                                      const GlobalSums globalSums) {
    admitNext();
    const int place = clusters.begin + warpIndex(), lane = laneIndex();
    if (place >= clusters.end) return;
    const int cluster = wrapOnce(place, in.lists.clusterCount);
    const SectionSizes sizes = in.lists.innerSizes[cluster];
    if (cluster >= in.lists.homeClusters && sizes.total() == 0) return; // Much of a halo is out of reach.
    const PairMask* masks = in.lists.masksOf(cluster) + lane;
    PairMask mask = masks[0];
    ListReader list(in, cluster, sizes.total()); // An empty list points at the start of the pool.
    Tile<Coulomb, Kernel, Energy, Exact> tile(in, cluster);
    if (sizes.total() == 0) return;

    // A chunk that begins in one section is treated as of that section throughout.
    const auto until = [&](int end, auto addChunk) {
#pragma unroll 1
        while (list.at < end) addChunk();
    };
    until(sizes.masked, [&] {
        if (list.at > 0) mask = masks[list.at];
        tile.template add<Section::Masked>(list, list.at + lane < sizes.masked ? mask : PairMask::none());
    });
    if (tile.isHalfLj())
        until(sizes.masked + sizes.withLj, [&] { tile.template add<Section::WithLj, clusterSize / 2>(list); });
    else until(sizes.masked + sizes.withLj, [&] { tile.template add<Section::WithLj>(list); });
    until(sizes.total(), [&] { tile.template add<Section::ChargeOnly>(list); });
    tile.finish(globalSums);
}

} // namespace

void addPairForces(Queue queue, const PairInput& input, Span clusters, const GlobalSums* globalSums) {
    const bool sharesLjTable = input.typeCount <= Tables::mostTypes;
    Grid grid = warpEach(clusters.size(), threads);
    grid.sharedBytes = threads / warpLanes * Tables::bytesPerWarp(sharesLjTable ? input.typeCount : 0);
    PairSettings variant = input.law;
    if (!sharesLjTable) variant.ljKernel = LjKernel::General;
    withPairVariant(variant, [&]<CoulombKernel Coulomb, LjKernel Kernel>() {
        withSumVariant(input.particles, globalSums, [&]<bool Energy, bool Exact>(const GlobalSums& sums) {
            launch<pairForces<Coulomb, Kernel, Energy, Exact>>(queue, grid, input, clusters, sums);
        });
    });
}

} // namespace mdmini::kernels
