// The arrays that pair forces need: the tables of atom types, and a domain's exclusions and pair lists.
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
    PairArrays(Device& device, const TypeTables<Device>& types, const AtomArrays<Device>& atoms, const AtomTable& table)
        : device_(device), types_(types), atoms_(atoms),
          exclusionStart_(device, "exclusion starts", table.exclusionStart),
          exclusions_(device, "exclusions", table.exclusions) {
        if (atoms.slotCount() > ListEntry::maxSlots)
            throw Error("{} atoms are more than one rank's pair list can number (about {}). Use more ranks.",
                        atoms.localCount(), ListEntry::maxSlots);
    }

    /// Replaces the lists by empty ones. Recorded graphs hold the old addresses, and must have been dropped.
    void allocateLists(const ListPlan& plan, ListCapacity capacity) {
        plan_ = plan;
        capacity_ = capacity;
        const auto clusters = static_cast<std::size_t>(clusterCount());
        const std::size_t poolSize = poolChunks(capacity, clusterCount());
        zones_.clear();
        for (int zone = 0; zone < atoms_.grid().zones; ++zone)
            zones_.push_back({.outer{device_, "outer pair list", clusters * (capacity.masked + capacity.others)},
                              .inner{device_, "inner pair list", poolSize * PairLists::chunk},
                              .masks{device_, "exclusion masks", clusters * capacity.masked},
                              .outerSizes{device_, "outer list sizes", clusters},
                              .innerSizes{device_, "inner list sizes", clusters},
                              .innerStart{device_, "inner list starts", clusters + 1},
                              .poolTaken{device_, "inner list room", 1}});
    }

    /// This comes before every search.
    void clearPools() const {
        for (int zone = 0; zone < std::ssize(zones_); ++zone) device_.forEach(1, ClearListPool{lists(Zone{zone})});
    }

    /// Waits for the device, and returns the number of pairs in the inner lists, which the pair kernel's time follows.
    std::int64_t countPairs() const {
        std::int64_t entries = 0;
        for (const ZoneLists& zone : zones_)
            for (const SectionSizes& sizes : device_.download(zone.innerSizes)) entries += sizes.total();
        return entries * clusterSize;
    }

    const AtomArrays<Device>& atoms() const { return atoms_; }

    SearchInput searchInput(Zone zone) const {
        return {.particles = atoms_.particles(),
                .grid = atoms_.grid(),
                .lists = lists(zone),
                .exclusionStart = exclusionStart_.data(),
                .exclusions = exclusions_.data()};
    }
    PairInput pairInput(Zone zone) const {
        return {.particles = atoms_.particles(),
                .lists = lists(zone),
                .law = types_.model.law,
                .ljTable = types_.lj.data(),
                .typeCount = types_.model.typeCount,
                .ljPmeCoefficient = types_.ljPmeCoefficient.data()};
    }

private:
    template <class T> using Array = ArrayOn<Device, T>;

    struct ZoneLists {
        Array<ListEntry> outer, inner;
        Array<PairMask> masks;
        Array<SectionSizes> outerSizes, innerSizes;
        Array<unsigned> innerStart, poolTaken;
    };

    int clusterCount() const { return atoms_.grid().homeClusterCount(atoms_.homeCount()); }

    PairLists lists(Zone zone) const {
        const ZoneLists& own = zones_.at(static_cast<int>(zone));
        return {.zone = zone,
                .clusterCount = clusterCount(),
                .maskedCapacity = capacity_.masked,
                .otherCapacity = capacity_.others,
                .outerRadius = static_cast<float>(plan_.outerRadius),
                .innerRadius = static_cast<float>(plan_.innerRadius),
                .outerCoulombRadius = static_cast<float>(plan_.outerRadius - plan_.outerShortfall),
                .innerCoulombRadius = static_cast<float>(plan_.innerRadius - plan_.innerShortfall),
                .paddingSlot = atoms_.slotCount() - 1, // The last column's slack ends with padding.
                .typeHasLj = types_.hasLj.data(),
                .outer = own.outer.data(),
                .outerSizes = own.outerSizes.data(),
                .masks = own.masks.data(),
                .inner = own.inner.data(),
                .innerSizes = own.innerSizes.data(),
                .poolSize = static_cast<unsigned>(own.inner.size() / PairLists::chunk),
                .innerStart = own.innerStart.data(),
                .poolTaken = own.poolTaken.data()};
    }

    Device& device_;
    const TypeTables<Device>& types_;
    const AtomArrays<Device>& atoms_;
    Array<int> exclusionStart_, exclusions_;
    ListPlan plan_{};
    ListCapacity capacity_{};
    std::vector<ZoneLists> zones_;
};

} // namespace mdmini
