// Owns a run's arrays on a device, and hands out the plain views that kernels take.
//
// Addresses never change, because captured graphs hold them. The pair lists are the one exception.
#pragma once

#include "step/bonded_terms.h"
#include "step/controller.h"
#include "step/mesh_source.h"
#include "step/pair_terms.h"
#include "step/search.h"
#include "system/error.h"

namespace mdmini {

/// Columns as wide as a cube of one cluster's atoms.
inline ColumnGrid chooseColumns(const DMat3& box, double density) {
    constexpr double mostPerAxis = 1024; // so that a column and a height fit a 32-bit key
    const double edge = std::cbrt(clusterSize / density);
    const auto along = [&](double length) {
        return static_cast<int>(std::clamp(std::round(length / edge), 1.0, mostPerAxis));
    };
    return {along(box.x.x), along(box.y.y), nullptr, nullptr};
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

    Storage(const Model& source, const ListPlan& listPlan) : model(source), plan(listPlan) {
        if (slotCount > ListEntry::maxSlots)
            throw Error("{} atoms are more than one pair list can number (about {}). Simulate a smaller system.",
                        atomCount, ListEntry::maxSlots);
        constexpr double headroom = 1.6;
        constexpr int usualMaskedEntries = 64;
        resizeLists(usualMaskedEntries, static_cast<int>(headroom * expectedEntries(plan.outerRadius, plan.density)));
    }

    void resizeLists(int masked, int others) {
        maskedCapacity = roundUp(masked, PairLists::chunk);
        otherCapacity = roundUp(others, PairLists::chunk);
        const auto clusters = static_cast<std::size_t>(slotCount / clusterSize);
        outer = {};
        inner = {};
        outer = {"outer pair list", clusters * (maskedCapacity + otherCapacity)};
        inner = {"inner pair list", outer.size()};
        masks = {"exclusion masks", clusters * maskedCapacity};
    }

    Particles particles() const {
        return {atomCount, xq.data(),   f.data(),      slotType.data(),       atomOf.data(), slotOf.data(),
                v.data(),  mass.data(), traits.data(), model.atoms.anyFrozen, cell.data(),   status.data()};
    }
    Ledger ledger() const { return {ledgerRows.data(), totals.data(), static_cast<int>(totals.size())}; }
    ColumnGrid grid() const { return {columns.columnsX, columns.columnsY, sortedKeys.data(), columnStart.data()}; }
    PairLists lists() const {
        return {slotCount / clusterSize,
                maskedCapacity,
                otherCapacity,
                static_cast<float>(plan.outerRadius),
                static_cast<float>(plan.innerRadius),
                outer.data(),
                outerSizes.data(),
                masks.data(),
                inner.data(),
                innerSizes.data()};
    }
    SearchInput searchInput() const {
        return {particles(), grid(), lists(), exclusionStart.data(), exclusions.data(), typeHasLj.data()};
    }
    PairInput pairInput() const {
        return {particles(),           lists(), model.nonbonded.law, ljTable.data(), model.nonbonded.typeCount,
                meshCoefficient.data()};
    }
    MeshSource meshSource(const MeshLaw& law) const {
        return {particles(), law.kind == MeshKind::Dispersion ? meshCoefficient.data() : nullptr};
    }
    BondedTerms bondedTerms() const {
        return {particles(), terms.data(), batchFunction.data(), termParameters.data(), static_cast<int>(terms.size())};
    }
    Controller controller() const {
        return {settings.data(),        coupling.data(), baths.data(), driftGroups.data(), annealing.data(),
                annealingPoints.data(), totals.data(),   cell.data(),  status.data()};
    }
    NetworkSolver networkSolver() const {
        return {model.constraints.method, members.data(),     links.data(),
                linkEnds.data(),          couplings.data(),   colours.data(),
                linkScratch.data(),       lincsMatrix.data(), memberVelocity.data()};
    }

    const Model& model;
    const ListPlan plan;
    const int atomCount = model.atoms.size();
    const ColumnGrid columns = chooseColumns(model.input.box, plan.density);
    const int slotCount = columns.slotCount(atomCount);

    // In slot order
    Array<Float4> xq{"positions", slotCount}, f{"forces", slotCount};
    Array<int> slotType{"slot types", slotCount}, atomOf{"slot atoms", slotCount};

    // In atom order
    Array<int> slotOf{"atom slots", atomCount}, atomType{"atom types", model.atoms.type};
    Array<Float4> v{"velocities", packAll(model.input.v, model.atoms.inverseMass)};
    Array<float> mass{"masses", model.atoms.mass};
    Array<AtomTraits> traits{"atom groups", model.atoms.traits};
    Array<int> exclusionStart{"exclusion starts", model.atoms.exclusionStart},
        exclusions{"exclusions", model.atoms.exclusions};

    // Sorting and pair lists
    Array<unsigned> keys{"sort keys", atomCount}, sortedKeys{"sorted keys", atomCount};
    Array<int> keyedAtoms{"keyed atoms", atomCount}, sortedAtoms{"sorted atoms", atomCount};
    Array<int> columnStart{"column starts", columns.columnCount() + 1};
    int maskedCapacity = 0, otherCapacity = 0;
    Array<ListEntry> outer, inner;
    Array<PairMask> masks;
    Array<SectionSizes> outerSizes{"outer list sizes", slotCount / clusterSize},
        innerSizes{"inner list sizes", outerSizes.size()};

    // Force field
    Array<LjPair> ljTable{"Lennard-Jones table", model.nonbonded.ljTable};
    Array<std::uint8_t> typeHasLj{"type flags", model.nonbonded.typeHasLj};
    Array<float> meshCoefficient{"dispersion coefficients", model.nonbonded.meshCoefficient};
    Array<BondedTerm> terms{"bonded terms", model.bonded.terms};
    Array<Function> batchFunction{"bonded types", model.bonded.batchFunction};
    Array<float> termParameters{"bonded parameters", model.bonded.pool};
    Array<VirtualSite> sites{"virtual sites", model.sites.sites};
    Array<SiteParent> siteParents{"virtual-site parents", model.sites.parents};

    // Constraints
    Array<GroupAtoms> groups{"update groups", model.constraints.groups};
    Array<int> groupRecipe{"group recipes", model.constraints.groupRecipe};
    Array<GroupRecipe> recipes{"recipes", model.constraints.recipes};
    Array<DistanceConstraint> listedConstraints{"constraints", model.constraints.listed};
    Array<Network> networks{"constraint networks", model.constraints.networks};
    Array<NetworkMember> members{"network members", model.constraints.members};
    Array<NetworkLink> links{"network links", model.constraints.links};
    Array<LinkEnd> linkEnds{"link ends", model.constraints.ends};
    Array<LinkCoupling> couplings{"link couplings", model.constraints.couplings};
    Array<Span> colours{"link colours", model.constraints.colours};
    Array<LinkScratch> linkScratch{"link scratch", links.size()};
    Array<float> lincsMatrix{"LINCS matrix", couplings.size()};
    Array<Vec3> memberVelocity{"member velocities", members.size()};

    // Control
    Array<Cell> cell{"box", 1};
    Array<Status> status{"status", 1};
    Array<ControlSettings> settings{"coupling settings", std::vector{makeControlSettings(model, plan.outerRadius)}};
    Array<CouplingState> coupling{"coupling state", std::vector{makeCouplingState(model.input)}};
    Array<HeatBath> baths{"heat baths", makeHeatBaths(model.input.parameters)};
    Array<DriftGroup> driftGroups{"centre-of-mass groups", makeDriftGroups(model)};
    Array<AnnealingPlan> annealing{"annealing plans", makeAnnealingPlans(model.input.parameters)};
    Array<AnnealingPoint> annealingPoints{"annealing points", makeAnnealingPoints(model.input.parameters)};
    const int motionGroupCount = static_cast<int>(std::max(baths.size(), driftGroups.size()));
    Array<double> totals{"sums", sum::kinetic(motionGroupCount)},
        ledgerRows{"partial sums", Ledger::rowCount*totals.size()};

    // The state at the last search, from which steps are repeated if a list overflows
    Snapshot saved{{"saved positions", packAll(model.input.x, model.atoms.charge)}, {"saved velocities", atomCount}};
    Array<CouplingState> savedCoupling{"saved coupling state", 1};
    Array<HeatBath> savedBaths{"saved heat baths", baths.size()};

    // Results of the current batch; reports are in the order of their steps
    Array<Report> reports{"reports", Batch::maxSteps + 1};
    Array<BathReport> bathReports{"bath reports", reports.size() * baths.size()};
    Array<Vec3> frame{"frame", 3 * (atomCount + std::size_t{1})};
};

} // namespace mdmini
