// Owns the arrays of a Share on a device, and hands out the plain views that kernels take.
//
// Addresses never change, because captured graphs hold them. The pair lists are the one exception.
#pragma once

#include "base/error.h"
#include "engine/global_state.h"
#include "forces/bonded/bonded_terms.h"
#include "forces/pairs/pair_terms.h"
#include "forces/pairs/search.h"
#include "forces/pme/pme_atoms.h"
#include "integrate/update.h"
#include "model/domain.h"

namespace mdmini {

/// Columns as wide as a cube of one cluster's atoms.
inline ColumnGrid chooseColumns(const DMat3& box, double density, bool hasHalo) {
    constexpr double mostPerAxis = 1000; // so that zone, column and height fit a 32-bit key
    const double edge = std::cbrt(clusterSize / density);
    const auto along = [&](double length) {
        return static_cast<int>(std::clamp(std::round(length / edge), 1.0, mostPerAxis));
    };
    return {along(box.x.x), along(box.y.y), hasHalo ? 2 : 1, nullptr, nullptr};
}

inline std::vector<Float4> packAll(const std::vector<Vec3>& vectors, const std::vector<float>& extras) {
    std::vector<Float4> packed(vectors.size());
    std::ranges::transform(vectors, extras, packed.begin(), pack);
    return packed;
}

template <class Device> struct Storage {
    template <class T> using Array = typename Device::template Array<T>;

    /// Positions and velocities in atom order.
    struct Snapshot {
        Array<Float4> xq, v;
    };

    struct ListArrays {
        Array<ListEntry> outer, inner;
        Array<PairMask> masks;
        Array<SectionSizes> outerSizes, innerSizes;
        Array<unsigned> innerStart, poolTaken;
    };

    Storage(const Commons<Device>& commons, Share tables) : common(commons), share(std::move(tables)) {
        if (slotCount > ListEntry::maxSlots)
            throw Error("{} atoms are more than one rank's pair list can number (about {}). Use more ranks.",
                        localCount, ListEntry::maxSlots);
        allocateLists();
    }

    /// With the room that `common` now asks for.
    void allocateLists() {
        const ListRoom room = common.room;
        const auto clusters = static_cast<std::size_t>(homeClusterCount);
        const std::size_t poolSize = poolChunks(room, homeClusterCount);
        listArrays.clear();
        for (int zone = 0; zone < columns.zones; ++zone)
            listArrays.push_back({{"outer pair list", clusters * (room.masked + room.others)},
                                  {"inner pair list", poolSize * PairLists::chunk},
                                  {"exclusion masks", clusters * room.masked},
                                  {"outer list sizes", clusters},
                                  {"inner list sizes", clusters},
                                  {"inner list starts", clusters + 1},
                                  {"inner list room", 1}});
    }

    Particles particles() const {
        return {homeCount,
                xq.data(),
                f.data(),
                common.reproducible ? exactF.data() : nullptr,
                slotType.data(),
                atomOf.data(),
                slotOf.data(),
                v.data(),
                mass.data(),
                traits.data(),
                share.globalIndex.empty() ? nullptr : globalIndex.data(),
                common.model.atoms.anyFrozen,
                common.cell.data(),
                common.status.data(),
                &common.coupling.data()->batchStart};
    }
    ColumnGrid grid() const {
        return {columns.columnsX, columns.columnsY, columns.zones, sortedKeys.data(), columnStart.data()};
    }
    PairLists lists(Zone zone) const {
        const ListArrays& a = listArrays.at(static_cast<int>(zone));
        return {zone,
                homeClusterCount,
                common.room.masked,
                common.room.others,
                static_cast<float>(common.plan.outerRadius),
                static_cast<float>(common.plan.innerRadius),
                a.outer.data(),
                a.outerSizes.data(),
                a.masks.data(),
                a.inner.data(),
                a.innerSizes.data(),
                static_cast<unsigned>(a.inner.size() / PairLists::chunk),
                a.innerStart.data(),
                a.poolTaken.data()};
    }
    SearchInput searchInput(Zone zone) const {
        return {particles(), grid(), lists(zone), exclusionStart.data(), exclusions.data(), common.typeHasLj.data()};
    }
    PairInput pairInput(Zone zone) const {
        const NonbondedModel& nonbonded = common.model.nonbonded;
        return {particles(),           lists(zone),         nonbonded.law,
                common.ljTable.data(), nonbonded.typeCount, common.meshCoefficient.data()};
    }
    MeshSource meshSource() const {
        return {slotCount, xq.data(), f.data(), slotType.data(), common.meshCoefficient.data(), common.cell.data()};
    }
    BondedTerms bondedTerms() const {
        return {particles(),
                terms.data(),
                batchFunction.data(),
                termParameters.data(),
                static_cast<int>(terms.size()),
                static_cast<float>(square(common.model.input.parameters.tableReach()))};
    }
    NetworkSolver networkSolver() const {
        return {share.constraints.method, members.data(),     links.data(),
                linkEnds.data(),          couplings.data(),   colours.data(),
                linkScratch.data(),       lincsMatrix.data(), memberVelocity.data()};
    }

    const Commons<Device>& common;
    const Share share;
    const int homeCount = share.homeCount, localCount = share.atoms.size();
    const ColumnGrid columns = chooseColumns(common.model.input.box, common.model.startDensity, share.hasHalo);
    const int slotCount = columns.slotCount(localCount), homeClusterCount = columns.homeClusterCount(homeCount);

    // In slot order
    Array<Float4> xq{"positions", slotCount}, f{"forces", slotCount};
    Array<ExactForce> exactF{"exact forces", common.reproducible ? slotCount : 0};
    Array<int> slotType{"slot types", slotCount}, atomOf{"slot atoms", slotCount};

    // In atom order
    Array<int> slotOf{"atom slots", localCount}, atomType{"atom types", share.atoms.type};
    Array<int> globalIndex{"atom numbers", share.globalIndex};
    Array<Float4> v{"velocities", packAll(share.v, share.atoms.inverseMass)};
    Array<float> mass{"masses", share.atoms.mass};
    Array<AtomTraits> traits{"atom groups", share.atoms.traits};
    Array<int> exclusionStart{"exclusion starts", share.atoms.exclusionStart};
    Array<int> exclusions{"exclusions", share.atoms.exclusions};
    /// As they were at the last search.
    Snapshot saved{{"saved positions", packAll(share.x, share.atoms.charge)}, {"saved velocities", localCount}};
    Array<Vec3> frame{"frame", 3 * (homeCount + std::size_t{1})};

    // Sorting and pair lists
    Array<unsigned> keys{"sort keys", localCount}, sortedKeys{"sorted keys", localCount};
    Array<int> keyedAtoms{"keyed atoms", localCount}, sortedAtoms{"sorted atoms", localCount};
    Array<int> columnStart{"column starts", columns.columnCount() + 1};
    std::vector<ListArrays> listArrays; // per zone

    // Bonded terms and virtual sites
    Array<BondedTerm> terms{"bonded terms", share.bonded.terms};
    Array<Function> batchFunction{"bonded types", share.bonded.batchFunction};
    Array<float> termParameters{"bonded parameters", share.bonded.pool};
    Array<VirtualSite> sites{"virtual sites", share.sites.sites};
    Array<SiteParent> siteParents{"virtual-site parents", share.sites.parents};

    // Constraints
    Array<GroupAtoms> groups{"update groups", share.constraints.groups};
    Array<int> groupRecipe{"group recipes", share.constraints.groupRecipe};
    Array<GroupRecipe> recipes{"recipes", share.constraints.recipes};
    Array<DistanceConstraint> listedConstraints{"constraints", share.constraints.listed};
    Array<Network> networks{"constraint networks", share.constraints.networks};
    Array<NetworkMember> members{"network members", share.constraints.members};
    Array<NetworkLink> links{"network links", share.constraints.links};
    Array<LinkEnd> linkEnds{"link ends", share.constraints.ends};
    Array<LinkCoupling> couplings{"link couplings", share.constraints.couplings};
    Array<Span> colours{"link colours", share.constraints.colours};
    Array<LinkScratch> linkScratch{"link scratch", links.size()};
    Array<float> lincsMatrix{"LINCS matrix", couplings.size()};
    Array<Vec3> memberVelocity{"member velocities", members.size()};
    Array<SolvedMember> solved{"solved members", members.size()};
    const int mostLinks = share.constraints.mostLinks();
};

/// The pairs in a rank's inner lists, which is what the pair kernel's time follows.
template <class Device> std::int64_t countPairs(Device& device, const Storage<Device>& storage) {
    std::int64_t entries = 0;
    for (const auto& arrays : storage.listArrays)
        for (const SectionSizes& sizes : device.download(arrays.innerSizes)) entries += sizes.total();
    return entries * clusterSize;
}

} // namespace mdmini
