// A register's lanes hold the atoms of a cluster, and a list entry is broadcast to all of them. With 16 lanes
// each half takes an entry. With 4, the list is gone through once for each half of the cluster.
#include "cpu/cpu_pairs.h"

#include <cstring>

#include "cpu/pack.h"

namespace mdmini::MD_SIMD_LEVEL {
namespace {

constexpr int atomsPerPack = std::min(laneCount, clusterSize);
constexpr int entriesPerRegister = laneCount / atomsPerPack, entriesPerPack = entriesPerRegister * packDepth;

static_assert(PairLists::chunk % entriesPerPack == 0, "padding must fit the room of a list");

using PackMasks = std::array<PairMask, entriesPerPack>;

template <class Vector> MD_HD Vector load(const void* from) {
    Vector value;
    std::memcpy(&value, from, sizeof(value));
    return value;
}

// A register's first and last entry are the same, unless it has two. `repeatQuads` puts an entry's four numbers in
// all of its lanes, `loadAtoms` gives each of them a number, and `sumForEntry` adds up their quads.
#if defined(__AVX512F__)
MD_HD Floats repeatQuads(const Float4* first, const Float4* last) {
    return _mm512_mask_broadcast_f32x4(_mm512_maskz_broadcast_f32x4(0xFFFF, load<Quad>(first)), 0xFF00,
                                       load<Quad>(last));
}
MD_HD Floats loadAtoms(const float* first, const float* last) {
    return _mm512_mask_broadcast_f32x8(_mm512_maskz_broadcast_f32x8(0xFFFF, load<Octet>(first)), 0xFF00,
                                       load<Octet>(last));
}
MD_HD Quad sumForEntry(Floats sums, int entry) {
    const Floats both =
        sums + __builtin_shufflevector(sums, sums, 4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11);
    return entry == 0 ? __builtin_shufflevector(both, both, 0, 1, 2, 3)
                      : __builtin_shufflevector(both, both, 8, 9, 10, 11);
}
#elif defined(__AVX2__)
MD_HD Floats repeatQuads(const Float4* first, const Float4* /*last*/) {
    return _mm256_broadcast_ps(reinterpret_cast<const __m128*>(first));
}
MD_HD Floats loadAtoms(const float* first, const float* /*last*/) { return load<Floats>(first); }
MD_HD Quad sumForEntry(Floats sums, int /*entry*/) {
    return _mm256_castps256_ps128(sums) + _mm256_extractf128_ps(sums, 1);
}
#else
MD_HD Floats repeatQuads(const Float4* first, const Float4* /*last*/) { return load<Floats>(first); }
MD_HD Floats loadAtoms(const float* first, const float* /*last*/) { return load<Floats>(first); }
MD_HD Quad sumForEntry(Floats sums, int /*entry*/) { return sums; }
#endif

constexpr int firstOf(int r) { return r * entriesPerRegister; }
constexpr int lastOf(int r) { return firstOf(r + 1) - 1; }

/// Positions and charges, a lane for each pair.
template <class Lanes> struct Atoms { Lanes x, y, z, q; };

MD_HD Atoms<Floats> loadCluster(const Particles& particles, int firstSlot) {
    Atoms<Floats> atoms{};
    for (int lane = 0; lane < laneCount; ++lane) {
        const Float4 xq = particles.xq[firstSlot + lane % atomsPerPack];
        atoms.x[lane] = xq.x;
        atoms.y[lane] = xq.y;
        atoms.z[lane] = xq.z;
        atoms.q[lane] = xq.w;
    }
    return atoms;
}

MD_HD Atoms<Pack> loadEntries(const Particles& particles, const ListEntry* entries) {
    Atoms<Pack> atoms;
    const Float4 *xq = particles.xq, *shifts = particles.cell->shifts.data();
    MD_UNROLL
    for (int r = 0; r < packDepth; ++r) {
        const ListEntry first = entries[firstOf(r)], last = entries[lastOf(r)];
        const Floats image = repeatQuads(xq + first.slot(), xq + last.slot()) +
                             repeatQuads(shifts + first.shift(), shifts + last.shift());
        atoms.x[r] = shuffleQuads<0, 0, 0, 0>(image, image);
        atoms.y[r] = shuffleQuads<1, 1, 1, 1>(image, image);
        atoms.z[r] = shuffleQuads<2, 2, 2, 2>(image, image);
        atoms.q[r] = shuffleQuads<3, 3, 3, 3>(image, image);
    }
    return atoms;
}

/// The masks of a pack's entries, for the atoms from `first` on.
struct LaneMasks {
    PackMasks masks;

    MD_HD Truths included(int first) const { return lacks(first); }
    MD_HD Truths computed(int first) const { return lacks(first + clusterSize); }

    MD_HD Truths lacks(int firstBit) const {
        Integers bit{};
        MD_UNROLL
        for (int lane = 0; lane < laneCount; ++lane)
            bit[lane] = static_cast<int>(PairMask::excludedBit(lane / atomsPerPack * 16 + lane % atomsPerPack));
        Truths result;
        MD_EACH_REGISTER(result,
                         (bit & (masks[firstOf(r)].bits >> firstBit | masks[lastOf(r)].bits >> firstBit << 16)) == 0);
        return result;
    }
};

template <int Degree, LjKernel Kernel, bool Energy> class Tile {
public:
    /// Takes the cluster's atoms from `first` on.
    MD_HD Tile(const PairInput& in, const PairTask& task, int cluster, int first)
        : particles_(in.particles), law_(in.law), columns_(task.columns), forces_(task.forces), first_(first),
          slot_(cluster * clusterSize + first), own_(loadCluster(in.particles, slot_)) {
        own_.q *= law_.coulombScale;
    }

    template <Section From> MD_HD void add(const ListEntry* entries, const PackMasks& masks) {
        const Atoms<Pack> other = loadEntries(particles_, entries);
        const auto column = [&](int k) -> const LjColumn& { return columns_[particles_.type[entries[k].slot()]]; };
        LjFactors<Pack> c{};
        Pack meshC6{};
        if constexpr (From != Section::ChargeOnly) {
            MD_EACH_REGISTER(c.dispersion,
                             loadAtoms(&column(firstOf(r)).dispersion[first_], &column(lastOf(r)).dispersion[first_]));
            MD_EACH_REGISTER(c.repulsion,
                             loadAtoms(&column(firstOf(r)).repulsion[first_], &column(lastOf(r)).repulsion[first_]));
            MD_EACH_REGISTER(meshC6, loadAtoms(&column(firstOf(r)).meshC6[first_], &column(lastOf(r)).meshC6[first_]));
        }
        const Pack dx = own_.x - other.x, dy = own_.y - other.y, dz = own_.z - other.z;
        const PairResult<Pack> pair = interact<Degree, Kernel, From>(
            law_, dx * dx + dy * dy + dz * dz, own_.q * other.q, c, meshC6, LaneMasks{masks}, first_);
        const Pack fx = pair.forceOverR * dx, fy = pair.forceOverR * dy, fz = pair.forceOverR * dz;
        accumulate(fx_, fx);
        accumulate(fy_, fy);
        accumulate(fz_, fz);
        MD_UNROLL
        for (int k = 0; k < entriesPerPack; ++k) {
            const int r = k / entriesPerRegister;
            addForce(entries[k].slot(), -sumForEntry(sumQuads(fx[r], fy[r], fz[r]), k % entriesPerRegister));
        }
        if constexpr (Energy) {
            const std::array terms{dx * fx, dy * fy, dz * fz,       dx * fy,
                                   dx * fz, dy * fz, pair.ljEnergy, pair.coulombEnergy};
            MD_UNROLL
            for (std::size_t k = 0; k < terms.size(); ++k) accumulate(sums_[k], terms[k]);
        }
    }

    MD_HD void finish(PairSums& sums) {
        for (int lane = 0; lane < laneCount; ++lane) {
            addForce(slot_ + lane % atomsPerPack, Quad{fx_[lane], fy_[lane], fz_[lane], 0});
            for (std::size_t k = 0; Energy && k < sums.size(); ++k)
                sums[k] += (k < std::tuple_size_v<Tensor> ? -0.5 : 1) * sums_[k][lane];
        }
    }

private:
    MD_HD static void accumulate(Floats& sum, const Pack& values) {
        MD_UNROLL
        for (int r = 0; r < packDepth; ++r) sum += values[r];
    }

    /// Leaves a number without meaning in the fourth place.
    MD_HD void addForce(int slot, Quad force) {
        forces_[slot] = std::bit_cast<Float4>(load<Quad>(forces_ + slot) + force);
    }

    // Copies, which the compiler knows no force to change
    const Particles particles_;
    const PairLaw law_;
    const LjColumn* columns_;
    Float4* forces_;
    int first_, slot_;
    Atoms<Floats> own_;
    Floats fx_{}, fy_{}, fz_{};
    std::array<Floats, std::tuple_size_v<PairSums>> sums_{};
};

void fillColumns(const PairInput& in, const PairTask& task, int cluster) {
    const int* own = in.particles.type + cluster * clusterSize;
    for (std::uint64_t near = task.typesNear[cluster]; near != 0; near &= near - 1)
        for (int type = std::countr_zero(near); type < in.typeCount; type += 64)
            for (int i = 0; i < clusterSize; ++i) {
                const LjPair pair = in.ljTable[own[i] * in.typeCount + type];
                task.columns[type].dispersion[i] = pair.dispersion;
                task.columns[type].repulsion[i] = pair.repulsion;
                task.columns[type].meshC6[i] = in.meshCoefficient[own[i]] * in.meshCoefficient[type];
            }
}

/// A pack that straddles sections takes the first's loop, which serves the later ones too.
template <int Degree, LjKernel Kernel, bool Energy>
void addCluster(const PairInput& in, const PairTask& task, int cluster, int first, PairSums& sums) {
    const SectionSizes sizes = in.lists.innerSizes[cluster];
    const ListEntry* list = in.lists.innerOf(cluster);
    const PairMask* masks = in.lists.masksOf(cluster);
    Tile<Degree, Kernel, Energy> tile(in, task, cluster, first);
    int at = 0;
    for (; at < sizes.masked; at += entriesPerPack) {
        PackMasks own{};
        for (int k = 0; k < entriesPerPack && at + k < sizes.masked; ++k) own[k] = masks[at + k];
        tile.template add<Section::Masked>(list + at, own);
    }
    for (; at < sizes.masked + sizes.withLj; at += entriesPerPack) tile.template add<Section::WithLj>(list + at, {});
    for (; at < sizes.total(); at += entriesPerPack) tile.template add<Section::ChargeOnly>(list + at, {});
    tile.finish(sums);
}

PairSums addForces(const PairInput& input, const PairTask& task, bool withEnergy) {
    void (*add)(const PairInput&, const PairTask&, int, int, PairSums&) = nullptr;
    withPairVariant(input.law, [&]<int Degree, LjKernel Kernel>() {
        add = withEnergy ? addCluster<Degree, Kernel, true> : addCluster<Degree, Kernel, false>;
    });
    PairSums sums{};
    for (int cluster = task.clusters.begin; cluster < task.clusters.end; ++cluster) {
        if (input.lists.innerSizes[cluster].total() == 0) continue;
        fillColumns(input, task, cluster);
        for (int first = 0; first < clusterSize; first += atomsPerPack) add(input, task, cluster, first, sums);
    }
    return sums;
}

/// Copies to `next` those of the entries that are near an atom of the cluster, and returns how many.
int keepNear(const Particles particles, int cluster, float radius, const ListEntry* entries, int count,
             ListEntry* next) {
    std::array<Atoms<Floats>, clusterSize / atomsPerPack> parts{};
    for (int k = 0; k < std::ssize(parts); ++k)
        parts[k] = loadCluster(particles, cluster * clusterSize + k * atomsPerPack);
    const auto findNear = [&](const ListEntry* pack) __attribute__((always_inline)) {
        const Atoms<Pack> other = loadEntries(particles, pack);
        unsigned lanes = 0;
        for (const Atoms<Floats>& own : parts)
            lanes |=
                bitsOf(square(own.x - other.x) + square(own.y - other.y) + square(own.z - other.z) < square(radius));
        return lanes;
    };
    // Judging comes apart from storing, or every load would wait to learn where the store before it goes.
    constexpr int run = 64;
    int kept = 0;
    for (int first = 0; first < count; first += run) {
        const int size = std::min(run, count - first);
        std::array<ListEntry, run> some{};
        std::array<unsigned, run / entriesPerPack> near{};
        std::copy_n(entries + first, size, some.begin());
        for (int k = 0; k < size; k += entriesPerPack) near[k / entriesPerPack] = findNear(&some[k]);
        for (unsigned k = 0; k < static_cast<unsigned>(size); ++k) {
            next[kept] = some[k];
            kept +=
                (near[k / entriesPerPack] >> (k % entriesPerPack * atomsPerPack)) % (1U << unsigned{atomsPerPack}) != 0
                    ? 1
                    : 0;
        }
    }
    return kept;
}

void prune(const Particles& particles, const PairLists& lists, Span clusters) {
    for (int cluster = clusters.begin; cluster < clusters.end; ++cluster) {
        const SectionSizes sizes = lists.outerSizes[cluster];
        const ListEntry* outer = lists.outerOf(cluster);
        ListEntry* inner = lists.innerOf(cluster);
        std::copy_n(outer, sizes.masked, inner);
        SectionSizes kept{sizes.masked, 0, 0};
        kept.withLj = keepNear(particles, cluster, lists.innerRadius, outer + lists.outerPlace(Section::WithLj, 0),
                               sizes.withLj, inner + kept.total());
        kept.chargeOnly = keepNear(particles, cluster, lists.innerRadius,
                                   outer + lists.outerPlace(Section::ChargeOnly, sizes.chargeOnly - 1),
                                   sizes.chargeOnly, inner + kept.total());
        std::fill(inner + kept.total(), inner + roundUp(kept.total(), entriesPerPack), ListEntry::padding());
        lists.innerSizes[cluster] = kept;
    }
}

} // namespace
} // namespace mdmini::MD_SIMD_LEVEL

template <> mdmini::PairKernels mdmini::pairKernels<mdmini::SimdLevel::MD_SIMD_LEVEL>() {
    return {MD_SIMD_LEVEL::prune, MD_SIMD_LEVEL::addForces};
}
