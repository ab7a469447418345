// This file has the GPU kernel for the short-range Lennard-Jones and Coulomb forces. The formulas are in
// physics/pair.h.
#include "kernels/pair_forces.h"

#include "kernels/launch.cuh"
#include "kernels/warp.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 64;
static_assert(PairLists::chunk == warpLanes);

/// A Neighbour is a list entry with the atom that it points to.
struct Neighbour {
    ListEntry entry;
    Float4 xq;
    int type;

    __device__ Neighbour(const Particles& particles, ListEntry listed, bool withType)
        : entry(listed), xq(particles.xq[listed.slot()]), type(withType ? particles.type[listed.slot()] : 0) {}
};

/// These are a warp's tables of shifts and Lennard-Jones parameters. They lie in shared memory, where reads do not
/// queue behind the prefetches, as cached loads would.
class Tables {
public:
    /// With more types, a block's rows of the Lennard-Jones table would take over 32 kB, and filling them would cost
    /// more than the pairs do. The General kernel then reads the table from global memory.
    static constexpr int mostTypes = 256;

    static size_t bytesPerWarp(int typeCount) { return sizeof(Float4) * (shiftCount + 1 + atomPairs * typeCount); }

    __device__ Tables(const PairInput& in, int cluster, int typeCount) : typeCount_(typeCount) {
        extern __shared__ Float4 shared[];
        shifts_ = shared + threadIdx.x / warpLanes * (shiftCount + 1 + atomPairs * typeCount_);
        for (int k = laneIndex(); k <= shiftCount; k += warpLanes) shifts_[k] = in.particles.cell->shifts[k];
        const int i = laneIndex() % clusterSize;
        const LjPair* row = in.ljTable + in.particles.type[cluster * clusterSize + i] * typeCount_;
#pragma unroll 4
        for (int type = laneIndex() / clusterSize; type < typeCount_; type += warpLanes / clusterSize)
            lj(i, type) = row[type];
        __syncwarp();
    }

    __device__ Vec3 shift(ListEntry entry) const { return Float4(shifts_[entry.shift()]).xyz(); }
    /// Returns the parameters for the cluster's atom `i` with an atom of `type`.
    __device__ LjPair& lj(int i, int type) const {
        return reinterpret_cast<TwoAtoms*>(shifts_ + shiftCount + 1)[i / 2 * typeCount_ + type].pairs[i % 2];
    }

private:
    struct alignas(16) TwoAtoms {
        std::array<LjPair, 2> pairs;
    };
    static constexpr int atomPairs = clusterSize / 2;

    int typeCount_;
    Float4* shifts_;
};

/// A Tile is one lane's view of a cluster: all eight atoms, and this lane's part of their forces.
template <int Degree, LjKernel Kernel, bool Energy, bool Exact> class Tile {
public:
    __device__ Tile(const PairInput& in, int cluster)
        : in_(in), tables_(in, cluster, sharesLjTable() ? in.typeCount : 0), first_(cluster * clusterSize) {
        MD_UNROLL
        for (int i = 0; i < clusterSize; ++i) {
            xq_[i] = in.particles.xq[first_ + i];
            type_[i] = in.particles.type[first_ + i];
        }
    }

    template <Section From> __device__ void add(const Neighbour& j, PairMask mask) {
        const Vec3 xj = j.xq.xyz() + tables_.shift(j.entry);
        const float qj = j.xq.w * in_.law.coulombScale;
        Vec3 fj{};
        MD_UNROLL
        for (int i = 0; i < clusterSize; ++i) {
            LjPair c{};
            float pmeC6 = 0;
            if constexpr (From != Section::ChargeOnly) {
                c = sharesLjTable() ? tables_.lj(i, j.type) : in_.ljTable[type_[i] * in_.typeCount + j.type];
                if constexpr (Kernel == LjKernel::General)
                    pmeC6 = in_.ljPmeCoefficient[type_[i]] * in_.ljPmeCoefficient[j.type];
            }
            const Vec3 d = xq_[i].xyz() - xj;
            const PairResult<float> pair =
                interact<Degree, Kernel, From>(in_.law, norm2(d), xq_[i].w * qj, c, pmeC6, mask, i);
            f_[i] = {fmaf(pair.forceOverR, d.x, f_[i].x), fmaf(pair.forceOverR, d.y, f_[i].y),
                     fmaf(pair.forceOverR, d.z, f_[i].z)};
            fj = {fmaf(-pair.forceOverR, d.x, fj.x), fmaf(-pair.forceOverR, d.y, fj.y),
                  fmaf(-pair.forceOverR, d.z, fj.z)};
            ljEnergy_ += pair.ljEnergy;
            coulombEnergy_ += pair.coulombEnergy;
        }
        if (j.entry.shift() != farShift) in_.particles.template addForce<Exact>(j.entry.slot(), fj);
        // A tile's forces add up to zero, so its virial may be taken about a near origin, which rounds less.
        addVirial(virial_, xj - xq_[0].xyz(), fj);
    }

    __device__ void finish(const GlobalSums& globalSums) {
        if constexpr (Energy) {
            MD_UNROLL
            for (int i = 1; i < clusterSize; ++i) addVirial(virial_, xq_[i].xyz() - xq_[0].xyz(), f_[i]);
            const float share = in_.lists.countedShare();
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
            in_.particles.template addForce<Exact>(first_ + laneIndex() / lanesPerAtom, f_[0]);
    }

private:
    __device__ bool sharesLjTable() const { return Kernel != LjKernel::General || in_.typeCount <= Tables::mostTypes; }
    __device__ static Vec3 select(bool first, Vec3 a, Vec3 b) {
        return {first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z};
    }

    const PairInput& in_;
    Tables tables_;
    int first_;
    std::array<Float4, clusterSize> xq_;
    std::array<int, clusterSize> type_;
    std::array<Vec3, clusterSize> f_{};
    Tensor virial_{}; // these three are compiled away without Energy
    float ljEnergy_ = 0, coulombEnergy_ = 0;
};

/// Adds the short-range pair forces.
/// Threads: a warp per cluster. Every lane holds the cluster's atoms in registers, and takes one list entry
///          of each chunk. So an entry's force needs no shuffle, only one atomic addition.
/// Reads:   the list two chunks ahead, and the atoms that it names one chunk ahead.
template <int Degree, LjKernel Kernel, bool Energy, bool Exact>
__global__ __launch_bounds__(threads, Energy ? 6 : 8) void pairForces(const __grid_constant__ PairInput in,
                                                                      const GlobalSums globalSums) {
    const int cluster = warpIndex(), lane = laneIndex();
    if (cluster >= in.lists.clusterCount) return;
    const ListEntry* list = in.lists.innerOf(cluster) + lane;
    const SectionSizes sizes = in.lists.innerSizes[cluster];
    const int end = sizes.total(), ljEnd = sizes.masked + sizes.withLj;
    const ListEntry firstEntry = list[0]; // an empty list points at the start of the pool
    ListEntry upcoming = list[end > warpLanes ? warpLanes : 0];
    Tile<Degree, Kernel, Energy, Exact> tile(in, cluster);
    if (end == 0) return;

    Neighbour next(in.particles, firstEntry, true);
    for (int at = 0; at < end; at += warpLanes) {
        const Neighbour j = next;
        if (at + warpLanes < end) next = Neighbour(in.particles, upcoming, at + warpLanes < ljEnd);
        if (at + 2 * warpLanes < end) upcoming = list[at + 2 * warpLanes];
        if (at >= ljEnd) tile.template add<Section::ChargeOnly>(j, PairMask::none());
        else if (at >= sizes.masked) tile.template add<Section::WithLj>(j, PairMask::none());
        else
            tile.template add<Section::Masked>(j, at + lane < sizes.masked ? in.lists.masksOf(cluster)[at + lane]
                                                                           : PairMask::none());
    }
    tile.finish(globalSums);
}

} // namespace

void addPairForces(Queue queue, const PairInput& input, const GlobalSums* globalSums) {
    const bool sharesLjTable = input.typeCount <= Tables::mostTypes;
    Grid grid = warpEach(input.lists.clusterCount, threads);
    grid.sharedBytes = threads / warpLanes * Tables::bytesPerWarp(sharesLjTable ? input.typeCount : 0);
    PairSettings variant = input.law;
    if (!sharesLjTable) variant.ljKernel = LjKernel::General;
    withPairVariant(variant, [&]<int Degree, LjKernel Kernel>() {
        withSumVariant(input.particles, globalSums, [&]<bool Energy, bool Exact>(const GlobalSums& sums) {
            launch<pairForces<Degree, Kernel, Energy, Exact>>(queue, grid, input, sums);
        });
    });
}

} // namespace mdmini::kernels
