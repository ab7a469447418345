// The arrays that pair forces need: the tables of atom types, the exclusions, and a domain's pair lists.
#pragma once

#include "atoms/atom_arrays.h"
#include "base/error.h"
#include "forces/pairs/list_capacity.h"
#include "forces/pairs/pair_terms.h"
#include "forces/pairs/search.h"

namespace mdmini {

template <ComputeDevice Device> struct TypeTables {
    Device& device;
    const NonbondedModel& model;
    ArrayOn<Device, LjPair> lj{device, "Lennard-Jones table", model.ljTable};
    ArrayOn<Device, std::uint8_t> hasLj{device, "type flags", model.typeHasLj};
    ArrayOn<Device, float> ljPmeCoefficient{device, "dispersion coefficients", model.ljPmeCoefficient};
};

template <ComputeDevice Device> class PairArrays {
public:
    PairArrays(Device& device, const TypeTables<Device>& types, const AtomArrays<Device>& atoms,
               const ExclusionTable& table)
        : device_(device), types_(types), atoms_(atoms), exclusionRowOf_(device, "exclusion starts", table.rowOf),
          exclusions_(device, "exclusions", table.rows) {}

    /// Replaces the lists by empty ones. Recorded graphs hold the old addresses, and must have been dropped.
    void allocateLists(const ListPlan& plan, ListCapacity capacity) {
        if (atoms_.slotCount() > ListEntry::maxSlots)
            throw Error("{} atoms are more than one rank's pair list can number (about {}). Use more ranks.",
                        atoms_.home().count() + atoms_.halo().count(), ListEntry::maxSlots);
        plan_ = plan;
        capacity_ = capacity;
        own_ = {};
        const auto clusters = static_cast<std::size_t>(atoms_.slotCount() / clusterSize);
        const int pooled = pooledClusters();
        own_ = {
            .outer{device_, "outer pair list", poolEntries(capacity.masked + capacity.others + capacity.spare, pooled)},
            .inner{device_, "inner pair list", poolEntries(capacity.mean, pooled)},
            .masks{device_, "exclusion masks", clusters * capacity.masked},
            .outerSizes{device_, "outer list sizes", clusters},
            .innerSizes{device_, "inner list sizes", clusters},
            .outerBlocks{device_, "outer list starts", clusters},
            .innerStart{device_, "inner list starts", clusters + 1},
            .taken{device_, "list room", 2}};
    }

    /// This comes before every search.
    void clearPool() const { device_.forEach(1, ClearListPool{lists()}); }

    /// Waits for the device, and returns the number of pairs in the inner lists, which the pair kernel's time follows.
    std::int64_t countPairs() const {
        std::int64_t entries = 0;
        for (const SectionSizes& sizes : device_.download(own_.innerSizes)) entries += sizes.total();
        return entries * clusterSize;
    }

    const AtomArrays<Device>& atoms() const { return atoms_; }
    const ListPlan& plan() const { return plan_; }

    SearchInput searchInput() const {
        return {.particles = atoms_.particles(),
                .grid = atoms_.grid(),
                .lists = lists(),
                .exclusions = {exclusionRowOf_.data(), exclusions_.data()}};
    }
    PairInput pairInput() const {
        return {.particles = atoms_.particles(),
                .lists = lists(),
                .law = types_.model.law,
                .ljTable = types_.lj.data(),
                .typeCount = types_.model.typeCount,
                .ljPmeCoefficient = types_.ljPmeCoefficient.data()};
    }

private:
    template <class T> using Array = ArrayOn<Device, T>;

    struct Lists {
        Array<ListEntry> outer, inner;
        Array<PairMask> masks;
        Array<SectionSizes> outerSizes, innerSizes;
        Array<OuterBlock> outerBlocks;
        Array<unsigned> innerStart, taken;
    };

    int pooledClusters() const {
        // Each column ends with a cluster that is not full. A domain has fewer columns, and its halo shorter lists.
        const ColumnGrid grid = atoms_.grid();
        return divideUp(atoms_.home().items().room + atoms_.halo().items().room / 2, clusterSize) +
               grid.columnsPerZone() / grid.zones;
    }

    PairLists lists() const {
        return {.clusterCount = atoms_.slotCount() / clusterSize,
                .homeClusters = atoms_.homeSlots() / clusterSize,
                .pooledClusters = pooledClusters(),
                .maskedCapacity = capacity_.masked,
                .otherCapacity = capacity_.others,
                .outerRadius = static_cast<float>(plan_.outerRadius),
                .innerRadius = static_cast<float>(plan_.innerRadius),
                .outerCoulombRadius = static_cast<float>(plan_.outerRadius - plan_.outerShortfall),
                .innerCoulombRadius = static_cast<float>(plan_.innerRadius - plan_.innerShortfall),
                .paddingSlot = atoms_.slotCount() - 1, // The last column's slack ends with padding.
                .typeHasLj = types_.hasLj.data(),
                .outer = own_.outer.data(),
                .outerBlocks = own_.outerBlocks.data(),
                .outerSizes = own_.outerSizes.data(),
                .masks = own_.masks.data(),
                .inner = own_.inner.data(),
                .innerSizes = own_.innerSizes.data(),
                .outerPool = static_cast<unsigned>(own_.outer.size() / PairLists::chunk),
                .innerPool = static_cast<unsigned>(own_.inner.size() / PairLists::chunk),
                .innerStart = own_.innerStart.data(),
                .outerTaken = own_.taken.data(),
                .innerTaken = own_.taken.data() + 1};
    }

    Device& device_;
    const TypeTables<Device>& types_;
    const AtomArrays<Device>& atoms_;
    Array<int> exclusionRowOf_, exclusions_;
    ListPlan plan_{};
    ListCapacity capacity_{};
    Lists own_;
};

} // namespace mdmini
