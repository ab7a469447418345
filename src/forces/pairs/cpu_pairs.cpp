// Computes pair forces and prunes pair lists on the CPU. This file is compiled once for each SIMD level.
//
// A register's lanes hold a row of list entries. A run of rows is copied to a tile, which each atom of the cluster then
// goes through. So an entry is fetched, and its force stored, once for all eight.
#include "forces/pairs/cpu_pairs.h"

#include <bit>
#include <span>
#include <tuple>

#include "forces/pairs/lj_lookup.h"
#include "forces/pairs/pair_rows.h"

namespace mdmini::MD_SIMD_LEVEL {
namespace {

/// Returns the places in a cluster, sorted by atom type. Ranking by counting has no branch to mispredict.
MD_HD std::array<int, clusterSize> orderByType(const int* types) {
    std::array<int, clusterSize> order{};
    for (int i = 0; i < clusterSize; ++i) {
        int rank = 0;
#pragma omp simd reduction(+ : rank)
        for (int k = 0; k < clusterSize; ++k) rank += types[k] * clusterSize + k < types[i] * clusterSize + i ? 1 : 0;
        order[rank] = i;
    }
    return order;
}

/// Lists outgrow the caches, and are too short for the processor to see a stream in them.
template <class Entry> MD_HD void prefetch(const Entry* entries, int count) {
    constexpr int perLine = 64 / sizeof(Entry);
    for (int k = 0; k < count; k += perLine) __builtin_prefetch(entries + k);
}

/// A working copy of part of a cluster's list, laid out for SIMD. It must fit in the first-level cache.
template <CoulombKernel Coulomb, LjKernel Kernel, bool Energy> class Tile {
public:
    MD_HD Tile(const PairInput& input, const PairTask& task) : in_(input), task_(task) {}

    MD_HD void addCluster(int cluster, PairSums& sums) {
        const int* types = in_.particles.type + cluster * clusterSize;
        const std::array<int, clusterSize> order = orderByType(types);
        const int size = in_.lists.innerSizes[cluster].total();
        prefetch(in_.lists.masksOf(cluster + 1), 2 * PairLists::chunk);
        for (int first = 0; first < size; first += capacity) {
            const ListEntry* entries = in_.lists.innerOf(cluster) + first;
            const ListEntry* next = first + capacity < size ? entries + capacity : in_.lists.innerOf(cluster + 1);
            fill(cluster, first);
            int type = -1;
            for (const int i : order) {
                prefetch(next + i * (capacity / clusterSize), capacity / clusterSize);
                const int ljRows = in_.lists.typeHasLj[types[i]] != 0 ? ljRows_ : maskedRows_;
                if (std::exchange(type, types[i]) != types[i]) findFactors(type, ljRows);
                addAtom(cluster * clusterSize + i, i, ljRows);
            }
            for (int r = 0; r < rowCount_; ++r) addToRow(task_.forces, rows_[r].slots, rows_[r].force);
        }
        for (std::size_t k = 0; Energy && k < sums.size(); ++k) {
            const Floats terms = std::exchange(sums_[k], Floats{});
            const double weight = (k < virialTerms ? -0.5 : 1) * in_.lists.countedShare(cluster);
            for (int lane = 0; lane < laneCount; ++lane) sums[k] += weight * terms[lane];
        }
    }

private:
    static constexpr int capacity = 320; // entries, in 22 kB: within the first cache
    static constexpr int maxRows = capacity / laneCount;
    static constexpr std::size_t virialTerms = std::tuple_size_v<Tensor>;

    struct Row {
        Vectors x, force;
        Floats charge;
        RowSlots slots;
        RowMasks masks;
        RowTypes types;
        // The rest describe the pairs with the current atom of the cluster.
        Floats dispersion, repulsion, switchA, switchB, pmeC6;
        Floats scalar;  // the squared distance, and then the force over the distance
        Floats inverse; // of the distance
    };

    /// Loads the list's entries from `first` on. A row that straddles sections belongs to the first of them, whose loop
    /// is valid for the later ones too.
    MD_HD void fill(int cluster, int first) {
        const SectionSizes sizes = in_.lists.innerSizes[cluster];
        const auto rowsUpTo = [&](int end) { return std::clamp(divideUp(end - first, laneCount), 0, int{maxRows}); };
        maskedRows_ = rowsUpTo(sizes.masked);
        ljRows_ = rowsUpTo(sizes.masked + sizes.withLj);
        rowCount_ = rowsUpTo(sizes.total());

        const ListEntry* entries = in_.lists.innerOf(cluster) + first;
        for (int r = 0; r < rowCount_; ++r) rows_[r].slots.set(entries + r * laneCount);
        for (int r = 0; r < rowCount_; ++r) {
            Row& row = rows_[r]; // set a register at a time, since g++ copies a struct in smaller pieces
            const auto [x, y, z, charge] = loadAtoms(in_.particles, entries + r * laneCount, row.slots);
            std::tie(row.x.x, row.x.y, row.x.z, row.charge) = std::tie(x, y, z, charge);
            row.force.x = row.force.y = row.force.z = Floats{};
            if (r >= ljRows_) continue;
            MD_UNROLL
            for (int lane = 0; lane < laneCount; ++lane) row.types[lane] = *row.slots.in(in_.particles.type, lane);
        }
        for (int r = 0, at = first; r < maskedRows_; ++r, at += laneCount)
            rows_[r].masks = RowMasks::of(in_.lists.masksOf(cluster) + at, sizes.masked - at);
    }

    /// Looks up the Lennard-Jones factors between `type` and the atoms of the first `rowCount` rows.
    MD_HD void findFactors(int type, int rowCount) {
        lj_.choose(type);
        for (Row& row : std::span(rows_).first(rowCount)) {
            const LjFactors<Floats> factors = lj_.find(row.types);
            row.dispersion = factors.dispersion;
            row.repulsion = factors.repulsion;
            if constexpr (Kernel != LjKernel::Plain) {
                const auto [a, b] = ljCoefficients<Pack>(in_.law, {factors.dispersion, factors.repulsion}).ofSwitch;
                std::tie(row.switchA, row.switchB) = std::tie(a.lanes, b.lanes);
            }
            if (Kernel != LjKernel::General || in_.law.ljModifier != LjModifier::Ewald) continue;
            for (int lane = 0; lane < laneCount; ++lane) row.pmeC6[lane] = in_.pmeC6Between(type, row.types[lane]);
        }
    }

    /// Adds the forces between atom `i` of the cluster and the tile. It makes three passes, because a pair's whole
    /// chain of operations is longer than a processor looks ahead: one pass takes 13 to 17 % longer on a Zen 3.
    MD_HD void addAtom(int slot, int i, int ljRows) {
        const Vectors x = inEveryLane(in_.particles.xq[slot].xyz());
        const Pack charge = in_.particles.xq[slot].w * in_.law.coulombScale;
        const std::span<Row> rows(rows_.data(), rowCount_);
        for (Row& row : rows) {
            row.scalar = pairDistance2(x - row.x);
            row.inverse = inverseSqrt(row.scalar).lanes;
        }

        int r = 0;
        for (; r < maskedRows_; ++r) meet<Section::Masked>(rows[r], charge, i);
        for (; r < ljRows; ++r) meet<Section::WithLj>(rows[r], charge, i);
        for (; r < rowCount_; ++r) meet<Section::ChargeOnly>(rows[r], charge, i);

        Vectors total{};
        for (Row& row : rows) {
            const Vectors d = x - row.x, f = row.scalar * d;
            total += f;
            row.force -= f;
            if constexpr (Energy) {
                const std::array terms{d.x * f.x, d.y * f.y, d.z * f.z, d.x * f.y, d.x * f.z, d.y * f.z};
                MD_UNROLL
                for (std::size_t k = 0; k < virialTerms; ++k) sums_[k] += terms[k];
            }
        }
        addAllLanes(task_.forces[slot], total);
    }

    template <Section From> MD_HD void meet(Row& row, Pack charge, int i) {
        const LjCoefficients<Pack> lj{{row.dispersion, row.repulsion}, {row.switchA, row.switchB}, row.pmeC6};
        const Pack qq = charge * row.charge, inverse = row.inverse;
        const PairResult<Pack> pair =
            interact<Coulomb, Kernel, From, true, Pack>(in_.law, row.scalar, qq, lj, row.masks, i, &inverse);
        row.scalar = pair.forceOverR.lanes;
        if constexpr (Energy) {
            sums_[virialTerms] += pair.ljEnergy.lanes;
            sums_[virialTerms + 1] += pair.coulombEnergy.lanes;
        }
    }

    const PairInput& in_;
    const PairTask& task_;
    LjLookup lj_{in_};
    int maskedRows_ = 0, ljRows_ = 0, rowCount_ = 0; // where each section ends
    std::array<Row, maxRows> rows_{};
    std::array<Floats, std::tuple_size_v<PairSums>> sums_{};
};

/// Takes its arguments by value, so that the compiler knows that storing a force cannot change them.
template <CoulombKernel Coulomb, LjKernel Kernel, bool Energy> PairSums addClusters(PairInput input, PairTask task) {
    PairSums sums{};
    Tile<Coulomb, Kernel, Energy> tile(input, task);
    for (int cluster = task.clusters.begin; cluster < task.clusters.end; ++cluster) tile.addCluster(cluster, sums);
    return sums;
}

PairSums addForces(const PairInput& input, const PairTask& task, bool withEnergy) {
    PairSums (*add)(PairInput, PairTask) = nullptr;
    withPairVariant(input.law, [&]<CoulombKernel Coulomb, LjKernel Kernel>() {
        add = withEnergy ? addClusters<Coulomb, Kernel, true> : addClusters<Coulomb, Kernel, false>;
    });
    return add(input, task);
}

/// Copies to `next` those of the entries that the probe finds within `reach2`, and returns how many.
int keepNear(const Particles particles, const ClusterProbe probe, float reach2, const ListEntry* entries, int count,
             ListEntry* next) {
    const auto findNear = [&](const ListEntry* row, const RowSlots& slots) MD_INLINED {
        const auto [x, y, z, charge] = loadAtoms(particles, row, slots);
        return bitsOf(probe.nearest2(Vector<Pack>{x, y, z}) < reach2);
    };
    // Entries are tested in runs before any is stored, or every load would wait to learn where the last store goes.
    constexpr int run = 128, rows = run / laneCount;
    std::array<ListEntry, run + laneCount> some{};
    std::array<RowSlots, rows> slots{};
    std::array<unsigned, rows> near{};
    int kept = 0;
    for (int first = 0; first < count; first += run) {
        const int entryCount = std::min(run, count - first), rowCount = divideUp(entryCount, laneCount);
        prefetch(entries + first + run, run);
        std::fill_n(std::copy_n(entries + first, entryCount, some.begin()), laneCount, entries[first]);
        for (int r = 0; r < rowCount; ++r) slots[r].set(&some[r * laneCount]);
        for (int r = 0; r < rowCount; ++r) near[r] = findNear(&some[r * laneCount], slots[r]);
        near[rowCount - 1] &= (1U << static_cast<unsigned>(entryCount - (rowCount - 1) * laneCount)) - 1;
        int chosen = 0;
        for (int r = 0; r < rowCount; ++r) chosen += moveChosen(&some[r * laneCount], near[r], &some[chosen]);
        std::copy_n(some.begin(), chosen, next + kept);
        kept += chosen;
    }
    return kept;
}

/// Makes each cluster's inner list from its outer list, and pads it to whole rows.
void prune(const Particles& particles, const PairLists& lists, Span clusters) {
    const float reach2 = square(lists.innerCoulombRadius);
    for (int cluster = clusters.begin; cluster < clusters.end; ++cluster) {
        const SectionSizes sizes = lists.outerSizes[cluster];
        const OuterList outer = lists.outerOf(cluster);
        ListEntry* inner = lists.innerOf(cluster);
        std::copy_n(outer.entries, sizes.masked, inner);
        SectionSizes kept{sizes.masked, 0, 0};
        const ClusterProbe probe(particles, cluster);
        // An entry with Lennard-Jones needs the full radius only to those of the cluster's atoms that have it too.
        unsigned withLj = 0;
        for (unsigned i = 0; i < clusterSize; ++i)
            if (lists.typeHasLj[particles.type[cluster * clusterSize + i]] != 0) withLj |= 1U << i;
        ClusterProbe forLj = probe;
        forLj.handicap(withLj, reach2 - square(lists.innerRadius));
        kept.withLj =
            keepNear(particles, forLj, reach2, outer.at(Section::WithLj, 0), sizes.withLj, inner + kept.total());
        kept.chargeOnly = keepNear(particles, probe, reach2, outer.at(Section::ChargeOnly, sizes.chargeOnly - 1),
                                   sizes.chargeOnly, inner + kept.total());
        std::fill(inner + kept.total(), inner + roundUp(kept.total(), laneCount), lists.padding());
        lists.innerSizes[cluster] = kept;
    }
}

} // namespace
} // namespace mdmini::MD_SIMD_LEVEL

template <> mdmini::PairKernels mdmini::pairKernels<mdmini::SimdLevel::MD_SIMD_LEVEL>() {
    return {MD_SIMD_LEVEL::prune, MD_SIMD_LEVEL::addForces};
}
