// Owns the arrays of a Domain on a device, and hands out the plain views that kernels take.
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

template <class Device> struct DomainArrays {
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

    DomainArrays(const GlobalState<Device>& globalState, Domain tables)
        : global(globalState), domain(std::move(tables)) {
        if (slotCount > ListEntry::maxSlots)
            throw Error("{} atoms are more than one rank's pair list can number (about {}). Use more ranks.",
                        localCount, ListEntry::maxSlots);
        allocateLists();
    }

    /// With the room that `common` now asks for.
    void allocateLists() {
        const ListCapacity capacity = global.capacity;
        const auto clusters = static_cast<std::size_t>(homeClusterCount);
        const std::size_t poolSize = poolChunks(capacity, homeClusterCount);
        listArrays.clear();
        for (int zone = 0; zone < columns.zones; ++zone)
            listArrays.push_back({{"outer pair list", clusters * (capacity.masked + capacity.others)},
                                  {"inner pair list", poolSize * PairLists::chunk},
                                  {"exclusion masks", clusters * capacity.masked},
                                  {"outer list sizes", clusters},
                                  {"inner list sizes", clusters},
                                  {"inner list starts", clusters + 1},
                                  {"inner list room", 1}});
    }

    Particles particles() const {
        return {homeCount,
                xq.data(),
                f.data(),
                global.reproducible ? exactF.data() : nullptr,
                slotType.data(),
                atomOf.data(),
                slotOf.data(),
                v.data(),
                mass.data(),
                traits.data(),
                domain.globalIndex.empty() ? nullptr : globalIndex.data(),
                global.model.atoms.anyFrozen,
                global.cell.data(),
                global.status.data(),
                &global.coupling.data()->batchStart};
    }
    ColumnGrid grid() const {
        return {columns.columnsX, columns.columnsY, columns.zones, sortedKeys.data(), columnStart.data()};
    }
    PairLists lists(Zone zone) const {
        const ListArrays& a = listArrays.at(static_cast<int>(zone));
        return {zone,
                homeClusterCount,
                global.capacity.masked,
                global.capacity.others,
                static_cast<float>(global.plan.outerRadius),
                static_cast<float>(global.plan.innerRadius),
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
        return {particles(), grid(), lists(zone), exclusionStart.data(), exclusions.data(), global.typeHasLj.data()};
    }
    PairInput pairInput(Zone zone) const {
        const NonbondedModel& nonbonded = global.model.nonbonded;
        return {particles(),           lists(zone),         nonbonded.law,
                global.ljTable.data(), nonbonded.typeCount, global.ljPmeCoefficient.data()};
    }
    PmeAtoms pmeAtoms() const {
        return {slotCount, xq.data(), f.data(), slotType.data(), global.ljPmeCoefficient.data(), global.cell.data()};
    }
    BondedTerms bondedTerms() const {
        return {particles(),
                terms.data(),
                batchFunction.data(),
                termParameters.data(),
                static_cast<int>(terms.size()),
                static_cast<float>(square(global.model.input.parameters.tableReach()))};
    }
    NetworkSolver networkSolver() const {
        return {domain.constraints.method, members.data(),     links.data(),
                linkEnds.data(),           couplings.data(),   colours.data(),
                linkScratch.data(),        lincsMatrix.data(), memberVelocity.data()};
    }

    const GlobalState<Device>& global;
    const Domain domain;
    const int homeCount = domain.homeCount, localCount = domain.atoms.size();
    const ColumnGrid columns = chooseColumns(global.model.input.box, global.model.startDensity, domain.hasHalo);
    const int slotCount = columns.slotCount(localCount), homeClusterCount = columns.homeClusterCount(homeCount);

    // In slot order
    Array<Float4> xq{"positions", slotCount}, f{"forces", slotCount};
    Array<ExactForce> exactF{"exact forces", global.reproducible ? slotCount : 0};
    Array<int> slotType{"slot types", slotCount}, atomOf{"slot atoms", slotCount};

    // In atom order
    Array<int> slotOf{"atom slots", localCount}, atomType{"atom types", domain.atoms.type};
    Array<int> globalIndex{"atom numbers", domain.globalIndex};
    Array<Float4> v{"velocities", packAll(domain.v, domain.atoms.inverseMass)};
    Array<float> mass{"masses", domain.atoms.mass};
    Array<AtomTraits> traits{"atom groups", domain.atoms.traits};
    Array<int> exclusionStart{"exclusion starts", domain.atoms.exclusionStart};
    Array<int> exclusions{"exclusions", domain.atoms.exclusions};
    /// As they were at the last search.
    Snapshot saved{{"saved positions", packAll(domain.x, domain.atoms.charge)}, {"saved velocities", localCount}};
    Array<Vec3> frame{"frame", 3 * (homeCount + std::size_t{1})};

    // Sorting and pair lists
    Array<unsigned> keys{"sort keys", localCount}, sortedKeys{"sorted keys", localCount};
    Array<int> keyedAtoms{"keyed atoms", localCount}, sortedAtoms{"sorted atoms", localCount};
    Array<int> columnStart{"column starts", columns.columnCount() + 1};
    std::vector<ListArrays> listArrays; // per zone

    // Bonded terms and virtual sites
    Array<BondedTerm> terms{"bonded terms", domain.bonded.terms};
    Array<Function> batchFunction{"bonded types", domain.bonded.batchFunction};
    Array<float> termParameters{"bonded parameters", domain.bonded.pool};
    Array<VirtualSite> sites{"virtual sites", domain.sites.sites};
    Array<SiteParent> siteParents{"virtual-site parents", domain.sites.parents};

    // Constraints
    Array<GroupAtoms> groups{"update groups", domain.constraints.groups};
    Array<int> groupRecipe{"group recipes", domain.constraints.groupRecipe};
    Array<GroupRecipe> recipes{"recipes", domain.constraints.recipes};
    Array<DistanceConstraint> listedConstraints{"constraints", domain.constraints.listed};
    Array<Network> networks{"constraint networks", domain.constraints.networks};
    Array<NetworkMember> members{"network members", domain.constraints.members};
    Array<NetworkLink> links{"network links", domain.constraints.links};
    Array<LinkEnd> linkEnds{"link ends", domain.constraints.ends};
    Array<LinkCoupling> couplings{"link couplings", domain.constraints.couplings};
    Array<Span> colours{"link colours", domain.constraints.colours};
    Array<LinkScratch> linkScratch{"link scratch", links.size()};
    Array<float> lincsMatrix{"LINCS matrix", couplings.size()};
    Array<Vec3> memberVelocity{"member velocities", members.size()};
    Array<SolvedMember> solved{"solved members", members.size()};
    const int mostLinks = domain.constraints.mostLinks();
};

/// The pairs in a rank's inner lists, which is what the pair kernel's time follows.
template <class Device> std::int64_t countPairs(Device& device, const DomainArrays<Device>& arrays) {
    std::int64_t entries = 0;
    for (const auto& list : arrays.listArrays)
        for (const SectionSizes& sizes : device.download(list.innerSizes)) entries += sizes.total();
    return entries * clusterSize;
}

} // namespace mdmini
