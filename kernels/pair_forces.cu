// This file has the GPU kernel for the short-range Lennard-Jones and Coulomb forces. The formulas are in
// physics/pair.h.
#include "kernels/pair_forces.h"

#include "kernels/launch.cuh"
#include "kernels/warp.cuh"

namespace mdmini::kernels {
namespace {

static_assert(PairLists::chunk == warpLanes);
constexpr int lanesPerAtom = warpLanes / clusterSize;

/// With more types, a warp's rows of the Lennard-Jones table would take over 20 kB, and filling them would cost more
/// than the pairs do. The General kernel then reads the table from global memory.
constexpr int mostTypes = 256;

/// These are a warp's tables of shifts and Lennard-Jones parameters. They lie in shared memory, where reads do not
/// queue behind the prefetches, as cached loads would.
///
/// The cluster's atoms are put in a new order, with those that have Lennard-Jones first. In water these are seldom more
/// than half, and the loop for the others can then leave that term out.
template <LjKernel Kernel> class Tables {
public:
    static constexpr bool hasSwitch = Kernel == LjKernel::ForceSwitch;

    /// A Row has one type's factors with the cluster's atoms. Two spare places spread the rows over the memory's banks.
    struct alignas(16) Row {
        std::array<LjPair, clusterSize> factors;
        std::array<SwitchFactors<float>, (hasSwitch ? clusterSize : 0) + 2> ofSwitch;
    };
    struct alignas(16) Head {
        std::array<Float4, shiftCount + 1> shifts;
        std::array<Float4, clusterSize> atoms;
        std::array<int, clusterSize> indices;  // in the cluster's own order
        std::array<int, clusterSize> maskBits; // Masks have that order too.
        std::array<int, clusterSize> types;
    };

    MD_HD static int bytesBeforeRow(int type) { return sizeof(Head) + type * sizeof(Row); }

    __device__ Tables(const PairInput& in, int cluster, int typeCount) {
        // Each lane brings one of an atom's three coordinates, or its charge.
        const int i = laneIndex() / lanesPerAtom, part = laneIndex() % lanesPerAtom;
        const int type = in.particles.type[cluster * clusterSize + i];
        const float value = (&in.particles.xq[cluster * clusterSize + i].x)[part];
        for (const int k : {laneIndex(), shiftCount - laneIndex()}) head.shifts[k] = in.particles.cell->shifts[k];

        const bool hasLj = in.lists.typeHasLj[type] != 0;
        const unsigned withLj = __ballot_sync(allLanes, hasLj && part == 0);
        const int ljBefore = __popc(withLj & ((1U << i * lanesPerAtom) - 1));
        ljCount = __popc(withLj);
        const int place = hasLj ? ljBefore : ljCount + i - ljBefore;
        (&head.atoms[place].x)[part] = part == 3 ? value * in.law.coulombScale : value;
        if (part == 0) {
            head.indices[place] = i;
            head.maskBits[place] = PairMask::excludedBit(i);
            head.types[place] = type;
        }
        __syncwarp();
#pragma unroll 1
        for (int other = laneIndex(); other < typeCount; other += warpLanes) {
            Row filled{};
            MD_UNROLL
            for (int k = 0; k < clusterSize; ++k) {
                const LjCoefficients<float> c = in.ljBetween(head.types[k], other);
                filled.factors[k] = c.factors;
                if constexpr (hasSwitch) filled.ofSwitch[k] = c.ofSwitch;
            }
            at<Row>(bytesBeforeRow(other)) = filled;
        }
        __syncwarp();
    }

    template <class Part> __device__ static Part& at(int bytes) {
        extern __shared__ Float4 shared[];
        return *reinterpret_cast<Part*>(reinterpret_cast<char*>(shared) + bytes);
    }

    Head& head = at<Head>(0);
    int ljCount;

private:
    static_assert(shiftCount < 2 * warpLanes);
};

/// This is an atom that a list entry names.
struct Listed {
    Float4 xq;
    int slot, shift, type;
};

/// This is a listed atom's image, with the place of its type's row in the Tables.
struct Image : Listed {
    int bytesBeforeRow;
};

/// A ListReader hands one lane its entry of each chunk in turn. It loads the list two chunks ahead, and the atoms that
/// it names one chunk ahead. Past the end of the list, the last chunk comes again.
///
/// A warp that waits for one of these loads waits for all of them. So on every path that the compiler sees, only
/// `advance` may touch a register that one of them fills.
template <LjKernel Kernel> class ListReader {
public:
    __device__ ListReader(const PairInput& in, int cluster, int length)
        : particles_(in.particles), list_(keptInRegisters(in.lists.innerOf(cluster) + laneIndex())),
          lastChunk_(std::max(length - 1, 0) / warpLanes * warpLanes) {}

    /// This use keeps the type's register from other work, though the last section needs no types.
    __device__ ~ListReader() {
        if (next_.type < 0) __trap();
    }

    __device__ void start(const Tables<Kernel>& tables) { atom = imageOf(first_, tables); }

    /// This must come last in a loop, and after a branch. Among the pairs' arithmetic, the compiler would put off the
    /// loads to save registers, and they would come too late.
    template <bool WithType> __device__ void advance(const Tables<Kernel>& tables) {
        atom = imageOf(next_, tables);
        next_ = fetch<WithType>(later_);
        at = plainIndex(at + warpLanes);
        later_ = read(at + 2 * warpLanes);
    }

    int at = 0; // where the chunk of `atom` starts
    Image atom;

private:
    /// A list is read once in a step, and must not push the atoms out of the cache.
    __device__ ListEntry read(int chunkStart) const { return {__ldcs(&list_[std::min(chunkStart, lastChunk_)].bits)}; }

    template <bool WithType> __device__ Listed fetch(ListEntry entry) const {
        const int slot = entry.slot();
        return {particles_.xq[slot], slot, plainIndex(entry.shift()), WithType ? particles_.type[slot] : next_.type};
    }

    __device__ static Image imageOf(Listed listed, const Tables<Kernel>& tables) {
        listed.xq = pack(listed.xq.xyz() + Float4(tables.head.shifts[listed.shift]).xyz(), listed.xq.w);
        return {listed, plainIndex(tables.bytesBeforeRow(listed.type))};
    }

    const Particles& particles_;
    const ListEntry* list_;
    int lastChunk_;
    ListEntry later_ = read(2 * warpLanes);
    Listed first_ = fetch<true>(read(0)), next_ = fetch<true>(read(warpLanes));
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
    __device__ Tile(const PairInput& in, int cluster, ListReader<Kernel>& list)
        : in_(in), tables_(in, cluster, sharesLjTable() ? in.typeCount : 0), list_(list),
          first_(cluster * clusterSize) {
        MD_UNROLL
        for (int i = 0; i < clusterSize; ++i) xq_[i] = tables_.head.atoms[i];
        list_.start(tables_);
    }

    /// Only the commonest kernels are worth the code of further loops.
    __device__ bool isHalfLj() const {
        return Kernel == LjKernel::Plain && !Energy && tables_.ljCount <= clusterSize / 2;
    }

    /// Adds the list's next chunk. Only the first `LjCount` atoms of the cluster get Lennard-Jones.
    template <Section From, int LjCount = clusterSize> __device__ void add(PairMask mask = PairMask::none()) {
        const Image& j = list_.atom;
        Vec3 fj{};
        MD_UNROLL
        for (int i = 0; i < clusterSize; ++i) {
            const Vec3 d = xq_[i].xyz() - j.xq.xyz();
            const PairResult<float> pair = i < LjCount ? meet<From, true>(i, j, pairDistance2(d), mask)
                                                       : meet<From, false>(i, j, pairDistance2(d), mask);
            f_[i] = {fmaf(pair.forceOverR, d.x, f_[i].x), fmaf(pair.forceOverR, d.y, f_[i].y),
                     fmaf(pair.forceOverR, d.z, f_[i].z)};
            fj = {fmaf(-pair.forceOverR, d.x, fj.x), fmaf(-pair.forceOverR, d.y, fj.y),
                  fmaf(-pair.forceOverR, d.z, fj.z)};
            ljEnergy_ += pair.ljEnergy;
            coulombEnergy_ += pair.coulombEnergy;
        }
        if (j.shift != farShift)
            in_.particles.template addForce<Exact, Coulomb == CoulombKernel::Polynomial>(j.slot, fj);
        // A tile's forces add up to zero, so its virial may be taken about a near origin, which rounds less.
        addVirial(virial_, j.xq.xyz() - xq_[0].xyz(), fj);
        list_.template advance<From != Section::ChargeOnly>(tables_);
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
    template <Section From, bool HasLj>
    __device__ PairResult<float> meet(int i, const Image& j, float r2, PairMask mask) const {
        return interact<Coulomb, Kernel, From, HasLj>(in_.law, r2, xq_[i].w * j.xq.w, ljBetween(i, j),
                                                      MaskByBit{mask.bits}, tables_.head.maskBits[i]);
    }

    __device__ LjCoefficients<float> ljBetween(int i, const Image& j) const {
        const int type = tables_.head.types[i];
        if (!sharesLjTable()) return in_.ljBetween(type, j.type);
        const auto& row = tables_.template at<typename Tables<Kernel>::Row>(j.bytesBeforeRow);
        LjCoefficients<float> c = ljCoefficients(in_.law, row.factors[i], in_.pmeC6Between(type, j.type));
        if constexpr (Tables<Kernel>::hasSwitch) c.ofSwitch = row.ofSwitch[i];
        return c;
    }

    __device__ bool sharesLjTable() const { return Kernel != LjKernel::General || in_.typeCount <= mostTypes; }
    __device__ static Vec3 select(bool first, Vec3 a, Vec3 b) {
        return {first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z};
    }

    const PairInput& in_;
    Tables<Kernel> tables_;
    ListReader<Kernel>& list_;
    int first_;
    std::array<Float4, clusterSize> xq_;
    std::array<Vec3, clusterSize> f_{};
    Tensor virial_{}; // these three are compiled away without Energy
    float ljEnergy_ = 0, coulombEnergy_ = 0;
};

/// Returns how many pairs of warps a multiprocessor should hold, which limits their registers. These were quickest on
/// an H100. Single warps cannot be counted, since some GPUs allow only 16 blocks.
constexpr int warpPairs(CoulombKernel coulomb, LjKernel kernel, bool energy) {
    if (energy) return 6;
    return coulomb == CoulombKernel::Polynomial && kernel == LjKernel::ForceSwitch ? 10 : 8;
}

/// Adds the short-range pair forces.
/// Threads: a block of one warp per cluster, so that no warp's room waits for a longer list. Every lane holds the
///          cluster's atoms in registers, and takes one list entry of each chunk. So an entry's force needs no shuffle,
///          only one atomic addition.
template <CoulombKernel Coulomb, LjKernel Kernel, bool Energy, bool Exact>
__global__ __launch_bounds__(2 * warpLanes,
                             warpPairs(Coulomb, Kernel, Energy)) void pairForces(const __grid_constant__ PairInput in,
                                                                                 const Span clusters,
                                                                                 const GlobalSums globalSums) {
    admitNext();
    const int place = clusters.begin + blockIdx.x, lane = laneIndex();
    const int cluster = wrapOnce(place, in.lists.clusterCount);
    const SectionSizes sizes = in.lists.innerSizes[cluster];
    if (cluster >= in.lists.homeClusters && sizes.total() == 0) return; // Much of a halo is out of reach.
    const PairMask* masks = in.lists.masksOf(cluster) + lane;
    PairMask mask = masks[0];
    ListReader<Kernel> list(in, cluster, sizes.total()); // An empty list points at the start of the pool.
    Tile<Coulomb, Kernel, Energy, Exact> tile(in, cluster, list);
    if (sizes.total() == 0) return;

    // A chunk that begins in one section is treated as of that section throughout.
    const auto until = [&](int end, auto addChunk) {
#pragma unroll 1
        while (list.at < end) addChunk();
    };
    const auto addWithLj = [&]<int LjCount>() {
        until(sizes.masked, [&] {
            if (list.at > 0) mask = masks[list.at];
            tile.template add<Section::Masked, LjCount>(list.at + lane < sizes.masked ? mask : PairMask::none());
        });
        until(sizes.masked + sizes.withLj, [&] { tile.template add<Section::WithLj, LjCount>(); });
    };
    if (tile.isHalfLj()) addWithLj.template operator()<clusterSize / 2>();
    else addWithLj.template operator()<clusterSize>();
    until(sizes.total(), [&] { tile.template add<Section::ChargeOnly>(); });
    tile.finish(globalSums);
}

} // namespace

void addPairForces(Queue queue, const PairInput& input, Span clusters, const GlobalSums* globalSums) {
    const bool sharesLjTable = input.typeCount <= mostTypes;
    PairSettings variant = input.law;
    if (!sharesLjTable) variant.ljKernel = LjKernel::General;
    withPairVariant(variant, [&]<CoulombKernel Coulomb, LjKernel Kernel>() {
        Grid grid = warpEach(clusters.size(), warpLanes);
        grid.sharedBytes = Tables<Kernel>::bytesBeforeRow(sharesLjTable ? input.typeCount : 0);
        withSumVariant(input.particles, globalSums, [&]<bool Energy, bool Exact>(const GlobalSums& sums) {
            launch<pairForces<Coulomb, Kernel, Energy, Exact>>(queue, grid, input, clusters, sums);
        });
    });
}

} // namespace mdmini::kernels
