#include "cpu/cpu_pairs.h"

#include <bit>
#include <numeric>

#include "cpu/cpu_device.h"
#include "cpu/simd.h"

namespace mdmini {
namespace {

/// One number for each atom of a cluster: a SIMD register.
struct alignas(32) Lanes : std::array<float, clusterSize> {};

using Quad = float __attribute__((vector_size(16)));

/// The three sums at once, which compilers do not find by themselves.
MD_HD Quad sumLanes(const Lanes& x, const Lanes& y, const Lanes& z) {
    const auto fold = [](const Lanes& lanes) {
        const auto halves = std::bit_cast<std::array<Quad, 2>>(lanes);
        return halves[0] + halves[1];
    };
    const auto pairUp = [](Quad a, Quad b) { return Quad{a[0], a[2], b[0], b[2]} + Quad{a[1], a[3], b[1], b[3]}; };
    return pairUp(pairUp(fold(x), fold(y)), pairUp(fold(z), Quad{}));
}

/// How one atom type acts on the atoms of a cluster.
struct LjLanes {
    Lanes dispersion, repulsion, meshC6;
};

/// The virial, then the Lennard-Jones and Coulomb energies, as in the ledger.
using PairSums = std::array<double, 8>;

/// A cluster against its list. Lanes hold the cluster's atoms, and each entry is broadcast to all of them.
template <int Degree, LjKernel Kernel, bool Energy> class Tile {
public:
    Tile(const PairInput& in, int cluster, std::vector<LjLanes>& lj, Float4* forces)
        : in_(in), law_(in.law), first_(cluster * clusterSize), lj_(lj.data()), forces_(forces) {
        for (int i = 0; i < clusterSize; ++i) {
            const Float4 xq = in.particles.xq[first_ + i];
            x_[i] = xq.x;
            y_[i] = xq.y;
            z_[i] = xq.z;
            q_[i] = xq.w * law_.coulombScale;
            const int own = in.particles.type[first_ + i];
            for (int type = 0; type < in.typeCount; ++type) {
                lj[type].dispersion[i] = in.ljTable[own * in.typeCount + type].dispersion;
                lj[type].repulsion[i] = in.ljTable[own * in.typeCount + type].repulsion;
                lj[type].meshC6[i] = in.meshCoefficient[own] * in.meshCoefficient[type];
            }
        }
    }

    template <Section From> void add(ListEntry entry, PairMask mask) {
        const Float4 j = entry.image(in_.particles);
        const LjLanes& lj = lj_[From == Section::ChargeOnly ? 0 : in_.particles.type[entry.slot()]];
        Lanes fx, fy, fz; // NOLINT(*-member-init)
#pragma omp simd
        for (int i = 0; i < clusterSize; ++i) addLane<From>(i, j, lj, mask, fx[i], fy[i], fz[i]);
        addForce(entry.slot(), j, -sumLanes(fx, fy, fz));
    }

    void finish(PairSums& sums) {
        for (int i = 0; i < clusterSize; ++i)
            addForce(first_ + i, {x_[i], y_[i], z_[i], 0}, Quad{fx_[i], fy_[i], fz_[i], 0});
        if constexpr (Energy) {
            for (std::size_t k = 0; k < virial_.size(); ++k) sums[k] += virial_[k];
            sums[sum::ljShort - sum::virial] += total(ljEnergy_);
            sums[sum::coulombShort - sum::virial] += total(coulombEnergy_);
        }
    }

private:
    template <Section From>
    MD_HD void addLane(int i, const Float4& j, const LjLanes& lj, PairMask mask, float& fx, float& fy, float& fz) {
        const float dx = x_[i] - j.x, dy = y_[i] - j.y, dz = z_[i] - j.z;
        const PairResult pair = interact<Degree, Kernel, From>(
            law_, dx * dx + dy * dy + dz * dz, q_[i] * j.w, {lj.dispersion[i], lj.repulsion[i]}, lj.meshC6[i], mask, i);
        fx_[i] += fx = pair.forceOverR * dx;
        fy_[i] += fy = pair.forceOverR * dy;
        fz_[i] += fz = pair.forceOverR * dz;
        if constexpr (Energy) {
            ljEnergy_[i] += pair.ljEnergy;
            coulombEnergy_[i] += pair.coulombEnergy;
        }
    }

    static float total(const Lanes& lanes) { return std::accumulate(lanes.begin(), lanes.end(), 0.F); }

    /// A tile's forces add up to zero, so its virial may be taken about a near origin, which rounds less.
    void addForce(int slot, const Float4& position, Quad force) {
        forces_[slot] = std::bit_cast<Float4>(std::bit_cast<Quad>(forces_[slot]) + force);
        if constexpr (Energy)
            addVirial(virial_, position.xyz() - Vec3{x_[0], y_[0], z_[0]}, {force[0], force[1], force[2]});
    }

    const PairInput& in_;
    const PairLaw law_;
    int first_;
    const LjLanes* lj_;
    Float4* forces_;
    Lanes x_{}, y_{}, z_{}, q_{}, fx_{}, fy_{}, fz_{}, ljEnergy_{}, coulombEnergy_{};
    Tensor virial_{};
};

template <int Degree, LjKernel Kernel, bool Energy>
MD_MULTIVERSION void addCluster(const PairInput& in, int cluster, std::vector<LjLanes>& lj, Float4* forces,
                                PairSums& sums) {
    const SectionSizes sizes = in.lists.innerSizes[cluster];
    if (sizes.total() == 0) return;
    Tile<Degree, Kernel, Energy> tile(in, cluster, lj, forces);
    const ListEntry* entry = in.lists.innerOf(cluster);
    for (int k = 0; k < sizes.masked; ++k) tile.template add<Section::Masked>(*entry++, in.lists.masksOf(cluster)[k]);
    for (int k = 0; k < sizes.withLj; ++k) tile.template add<Section::WithLj>(*entry++, PairMask::none());
    for (int k = 0; k < sizes.chargeOnly; ++k) tile.template add<Section::ChargeOnly>(*entry++, PairMask::none());
    tile.finish(sums);
}

} // namespace

MD_MULTIVERSION void searchCluster(const SearchInput& input, int cluster) {
    std::array<int, 3> sizes{};
    if (!input.isEmpty(cluster)) {
        const Neighbourhood near(input, cluster);
        for (int shift = 0; shift < shiftCount; ++shift) {
            const ColumnWindow window = near.window(shift);
            const Vec3 offset = input.particles.cell->shifts[shift].xyz();
            for (int column = 0; column < window.count; ++column) {
                const Span slots = near.candidates(window, column);
                for (int slot = slots.begin; slot < slots.end; ++slot) {
                    const ListEntry entry = ListEntry::of(slot, shift);
                    const auto [section, mask] = near.judge(slot, offset);
                    if (section != Section::OutOfReach)
                        input.lists.store(cluster, section, sizes[static_cast<int>(section)]++, entry, mask);
                }
            }
        }
    }
    input.lists.finish(cluster, {sizes[0], sizes[1], sizes[2]}, *input.particles.status);
}

MD_MULTIVERSION void pruneCluster(const Particles& particles, const PairLists& lists, int cluster) {
    const SectionSizes sizes = lists.outerSizes[cluster];
    const ClusterProbe probe(particles, cluster);
    const ListEntry* outer = lists.outerOf(cluster);
    ListEntry* next = std::copy_n(outer, sizes.masked, lists.innerOf(cluster));
    const auto keepNear = [&](Section section, int count) {
        const ListEntry* first = next;
        for (int k = 0; k < count; ++k) {
            *next = outer[lists.outerPlace(section, k)];
            next += probe.reaches(next->image(particles).xyz(), lists.innerRadius) ? 1 : 0;
        }
        return static_cast<int>(next - first);
    };
    lists.innerSizes[cluster] = {sizes.masked, keepNear(Section::WithLj, sizes.withLj),
                                 keepNear(Section::ChargeOnly, sizes.chargeOnly)};
}

void addPairForces(const PairInput& input, Float4* forces, const Ledger* ledger) {
    void (*add)(const PairInput&, int, std::vector<LjLanes>&, Float4*, PairSums&) = nullptr;
    withPairVariant(input.law, [&]<int Degree, LjKernel Kernel>() {
        if (ledger != nullptr) add = addCluster<Degree, Kernel, true>;
        else add = addCluster<Degree, Kernel, false>;
    });
    std::vector<LjLanes> lj(input.typeCount);
    PairSums sums{};
#pragma omp for schedule(static, 16)
    for (int cluster = 0; cluster < input.lists.clusterCount; ++cluster) add(input, cluster, lj, forces, sums);
    for (double& value : sums) value *= input.lists.countedShare();
    if (ledger != nullptr) post(*ledger, sum::virial, sums);
}

} // namespace mdmini
