// A pack's lanes hold the atoms of a cluster, and a list entry is broadcast to all of them. With 16 lanes
// each half takes an entry. With 4, the list is gone through once for each half of the cluster.
#include "cpu/cpu_pairs.h"

#include <cstring>

#include "cpu/pack.h"

namespace mdmini::MD_SIMD_LEVEL {
namespace {

constexpr int atomsPerPack = std::min(packWidth, clusterSize), entriesPerPack = packWidth / atomsPerPack;

template <class T> using PerEntry = std::array<T, entriesPerPack>;

template <class Vector> MD_HD Vector load(const void* from) {
    Vector value;
    std::memcpy(&value, from, sizeof(value));
    return value;
}

// `repeatQuads` puts each entry's quad in all of its lanes, `loadAtoms` takes a value for each atom from each entry's
// place, and `sumForEntry` adds up the quads of an entry's lanes.
#if defined(__AVX512F__)
MD_HD Pack repeatQuads(const PerEntry<Quad>& quads) {
    return Floats(_mm512_mask_broadcast_f32x4(_mm512_maskz_broadcast_f32x4(0xFFFF, quads[0]), 0xFF00, quads[1]));
}
MD_HD Pack loadAtoms(const float* first, const float* second) {
    return Floats(_mm512_mask_broadcast_f32x8(_mm512_maskz_broadcast_f32x8(0xFFFF, load<Octet>(first)), 0xFF00,
                                              load<Octet>(second)));
}
MD_HD Quad sumForEntry(Pack sums, int entry) {
    const Floats both = sums.lanes + __builtin_shufflevector(sums.lanes, sums.lanes, 4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14,
                                                             15, 8, 9, 10, 11);
    return entry == 0 ? __builtin_shufflevector(both, both, 0, 1, 2, 3)
                      : __builtin_shufflevector(both, both, 8, 9, 10, 11);
}
#elif defined(__AVX2__)
MD_HD Pack repeatQuads(const PerEntry<Quad>& quads) { return Floats(_mm256_broadcast_ps(quads.data())); }
MD_HD Pack loadAtoms(const float* first, const float* /*second*/) { return load<Floats>(first); }
MD_HD Quad sumForEntry(Pack sums, int /*entry*/) {
    return __builtin_shufflevector(sums.lanes, sums.lanes, 0, 1, 2, 3) +
           __builtin_shufflevector(sums.lanes, sums.lanes, 4, 5, 6, 7);
}
#else
MD_HD Pack repeatQuads(const PerEntry<Quad>& quads) { return quads[0]; }
MD_HD Pack loadAtoms(const float* first, const float* /*second*/) { return load<Floats>(first); }
MD_HD Quad sumForEntry(Pack sums, int /*entry*/) { return sums.lanes; }
#endif

/// Positions and charges, a lane for each pair.
struct AtomPacks {
    Pack x, y, z, q;

    /// The atoms of a cluster from `slot` on.
    MD_HD AtomPacks(const Particles& particles, int slot) : x(), y(), z(), q() {
        for (int lane = 0; lane < packWidth; ++lane) {
            const Float4 xq = particles.xq[slot + lane % atomsPerPack];
            x.lanes[lane] = xq.x;
            y.lanes[lane] = xq.y;
            z.lanes[lane] = xq.z;
            q.lanes[lane] = xq.w;
        }
    }

    MD_HD AtomPacks(const Particles& particles, const ListEntry* entries) : x(), y(), z(), q() {
        PerEntry<Quad> images;
        for (int k = 0; k < entriesPerPack; ++k)
            images[k] =
                load<Quad>(particles.xq + entries[k].slot()) + load<Quad>(&particles.cell->shifts[entries[k].shift()]);
        const Pack all = repeatQuads(images);
        x = shuffleQuads<0, 0, 0, 0>(all, all);
        y = shuffleQuads<1, 1, 1, 1>(all, all);
        z = shuffleQuads<2, 2, 2, 2>(all, all);
        q = shuffleQuads<3, 3, 3, 3>(all, all);
    }
};

/// The PairMask of each lane's entry.
struct LaneMasks {
    Integers bits, atomBit;

    MD_HD Truths included(int first) const { return Truths((bits & atomBit << first) == 0); }
    MD_HD Truths computed(int first) const { return Truths((bits & atomBit << (first + clusterSize)) == 0); }
};

template <int Degree, LjKernel Kernel, bool Energy> class Tile {
public:
    /// Takes the cluster's atoms from `first` on.
    MD_HD Tile(const PairInput& in, const PairTask& task, int cluster, int first)
        : particles_(in.particles), law_(in.law), columns_(task.columns), forces_(task.forces), first_(first),
          slot_(cluster * clusterSize + first), own_(in.particles, slot_) {
        own_.q = own_.q * law_.coulombScale;
    }

    template <Section From> MD_HD void add(const ListEntry* entries, const PerEntry<PairMask>& masks) {
        const AtomPacks other(particles_, entries);
        LjFactors<Pack> c{};
        Pack meshC6{};
        if constexpr (From != Section::ChargeOnly) {
            const LjColumn &a = columns_[particles_.type[entries[0].slot()]],
                           &b = columns_[particles_.type[entries[entriesPerPack - 1].slot()]];
            c = {loadAtoms(&a.dispersion[first_], &b.dispersion[first_]),
                 loadAtoms(&a.repulsion[first_], &b.repulsion[first_])};
            if constexpr (Kernel == LjKernel::General) meshC6 = loadAtoms(&a.meshC6[first_], &b.meshC6[first_]);
        }
        const Pack dx = own_.x - other.x, dy = own_.y - other.y, dz = own_.z - other.z;
        const PairResult<Pack> pair = interact<Degree, Kernel, From>(
            law_, dx * dx + dy * dy + dz * dz, own_.q * other.q, c, meshC6, spread(masks), first_);
        const Pack fx = pair.forceOverR * dx, fy = pair.forceOverR * dy, fz = pair.forceOverR * dz;
        fx_ += fx;
        fy_ += fy;
        fz_ += fz;
        const Pack sums = sumQuads(fx, fy, fz);
        for (int k = 0; k < entriesPerPack; ++k) addForce(entries[k].slot(), -sumForEntry(sums, k));
        if constexpr (Energy) {
            ljEnergy_ += pair.ljEnergy;
            coulombEnergy_ += pair.coulombEnergy;
            const std::array products{dx * fx, dy * fy, dz * fz, dx * fy, dx * fz, dy * fz};
            for (std::size_t k = 0; k < products.size(); ++k) virial_[k] += products[k];
        }
    }

    MD_HD void finish(PairSums& sums) {
        for (int lane = 0; lane < packWidth; ++lane)
            addForce(slot_ + lane % atomsPerPack, Quad{fx_.lanes[lane], fy_.lanes[lane], fz_.lanes[lane], 0});
        if constexpr (Energy) {
            for (std::size_t k = 0; k < virial_.size(); ++k) sums[k] -= total(virial_[k]) / 2;
            sums[virial_.size()] += total(ljEnergy_);
            sums[virial_.size() + 1] += total(coulombEnergy_);
        }
    }

private:
    MD_HD static LaneMasks spread(const PerEntry<PairMask>& masks) {
        Integers atomBit{}, entry{};
        MD_UNROLL
        for (int lane = 0; lane < packWidth; ++lane) {
            atomBit[lane] = static_cast<int>(PairMask::excludedBit(lane % atomsPerPack));
            entry[lane] = lane / atomsPerPack;
        }
        return {entry == 0 ? Integers{} + masks.front().bits : Integers{} + masks.back().bits, atomBit};
    }

    MD_HD static double total(Pack values) {
        double sum = 0;
        for (int lane = 0; lane < packWidth; ++lane) sum += values.lanes[lane];
        return sum;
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
    AtomPacks own_;
    Pack fx_{}, fy_{}, fz_{}, ljEnergy_{}, coulombEnergy_{};
    std::array<Pack, std::tuple_size_v<Tensor>> virial_{};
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

/// A pack that straddles two sections takes the first's loop, which serves the second too.
template <int Degree, LjKernel Kernel, bool Energy>
void addCluster(const PairInput& in, const PairTask& task, int cluster, int first, PairSums& sums) {
    const SectionSizes sizes = in.lists.innerSizes[cluster];
    const ListEntry* list = in.lists.innerOf(cluster);
    const PairMask* masks = in.lists.masksOf(cluster);
    Tile<Degree, Kernel, Energy> tile(in, task, cluster, first);
    int at = 0;
    for (; at < sizes.masked; at += entriesPerPack) {
        PerEntry<PairMask> own{};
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

void prune(const Particles& shared, const PairLists& lists, Span clusters) {
    const Particles particles = shared;
    for (int cluster = clusters.begin; cluster < clusters.end; ++cluster) {
        const SectionSizes sizes = lists.outerSizes[cluster];
        const ClusterProbe probe(particles, cluster);
        const ListEntry* outer = lists.outerOf(cluster);
        ListEntry* next = std::copy_n(outer, sizes.masked, lists.innerOf(cluster));
        const auto keepNear = [&, radius = lists.innerRadius](const ListEntry* entry, int direction, int count) {
            const ListEntry* start = next;
            for (; count > 0; --count, entry += direction) {
                *next = *entry;
                next += probe.reaches(entry->image(particles).xyz(), radius) ? 1 : 0;
            }
            return static_cast<int>(next - start);
        };
        const SectionSizes kept{sizes.masked, keepNear(outer + lists.outerPlace(Section::WithLj, 0), 1, sizes.withLj),
                                keepNear(outer + lists.outerPlace(Section::ChargeOnly, 0), -1, sizes.chargeOnly)};
        if (kept.total() % entriesPerPack != 0) *next = ListEntry::padding();
        lists.innerSizes[cluster] = kept;
    }
}

} // namespace
} // namespace mdmini::MD_SIMD_LEVEL

template <> mdmini::PairKernels mdmini::pairKernels<mdmini::SimdLevel::MD_SIMD_LEVEL>() {
    return {MD_SIMD_LEVEL::prune, MD_SIMD_LEVEL::addForces};
}
